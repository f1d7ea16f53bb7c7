from typing import Any

from django.db import close_old_connections

from labelwright.celery import app
from labelwright.jobs import running


@app.task(name="labelwright.run_job", bind=True)  # type: ignore[untyped-decorator]
def run_job(task: Any, job_id: int) -> None:
    close_old_connections()
    running.run_job(job_id, worker=task.request.hostname)
