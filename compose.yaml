# One web server and any number of workers. See docs/deployment.md.
x-labelwright: &labelwright
  build: .
  restart: unless-stopped
  init: true
  # Any setting of docs/settings.md goes in here, and reaches the server and every worker.
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://labelwright@database/labelwright
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, for example in a file named .env}
    LABELWRIGHT_BROKER_URL: redis://broker
    LABELWRIGHT_URL: ${LABELWRIGHT_URL:-}
  depends_on:
    database:
      condition: service_healthy
    broker:
      condition: service_started

services:
  web:
    <<: *labelwright
    command: serve --host 0.0.0.0 --no-worker
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["web:/data"]

  # Each replica has a data folder of its own. Only downloaded models are shared, to fetch them once.
  worker:
    <<: *labelwright
    command: worker
    volumes: ["models:/data/huggingface"]
    deploy:
      replicas: 2

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: labelwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username labelwright
      interval: 3s
      retries: 20

  # It need keep nothing: the workers send queued jobs again.
  broker:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", "", "--appendonly", "no"]

volumes:
  database:
  models:
  web:
