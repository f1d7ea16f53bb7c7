FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --create-home labelwright \
    && install --directory --owner labelwright /data /data/huggingface

USER labelwright
ENV LABELWRIGHT_HOME=/data HF_HOME=/data/huggingface PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["labelwright"]
CMD ["serve", "--host", "0.0.0.0"]
