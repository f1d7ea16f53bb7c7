"""The Celery app. A message holds only a job's id: the Job row is the truth."""

import os

from celery import Celery
from django.conf import settings

from labelwright import configuration

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelwright.settings")

app = Celery("labelwright", include=["labelwright.jobs.tasks"])
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_use_ssl=configuration.broker_tls(settings.BROKER_URL),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # A worker that is busy with a job cannot answer the broker's heartbeat.
    broker_heartbeat=0,
    task_ignore_result=True,
    # A page must not hang on a broker that is down. The workers send queued jobs again.
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
    # So that a busy worker holds back no message that an idle one could take.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
