"""The Celery app. A message holds only a job's id: the Job row is the truth."""

import os
from typing import Any

from celery import Celery
from django.conf import settings

from labelwright import configuration

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelwright.settings")

_SECONDS_TO_ANSWER = 3


def connection_settings(url: str) -> dict[str, Any]:
    return {
        "broker_url": url,
        "broker_use_ssl": configuration.broker_tls(url),
        "broker_connection_timeout": _SECONDS_TO_ANSWER,
        "broker_transport_options": _timeouts(url),
        # The workers send queued jobs again. The one retry replaces a connection that has gone stale.
        "task_publish_retry_policy": {"max_retries": 1, "interval_start": 0},
    }


def _timeouts(url: str) -> dict[str, Any]:
    """Left alone, both clients wait for ever on a broker that has stopped answering."""
    if url.startswith("redis"):
        return {"socket_timeout": _SECONDS_TO_ANSWER, "socket_connect_timeout": _SECONDS_TO_ANSWER}
    if url.startswith("amqp"):
        # py-amqp hands the number to the socket as it is, and Windows takes it for milliseconds.
        timeout = _SECONDS_TO_ANSWER * (1000 if os.name == "nt" else 1)
        # Without a confirmation, sending on a dead connection seems to succeed.
        return {"read_timeout": timeout, "write_timeout": timeout, "confirm_publish": True}
    return {}


app = Celery("labelwright", include=["labelwright.jobs.tasks"])
app.conf.update(
    connection_settings(settings.BROKER_URL),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # RabbitMQ closes the channel of a job that outlasts its acknowledgement timeout, and delivers the
    # message again. Nobody can claim that job twice, so the worker need only connect again.
    broker_channel_error_retry=True,
    # A worker that is busy with a job cannot answer the broker's heartbeat.
    broker_heartbeat=0,
    task_ignore_result=True,
    # So that a confirmation does not wait for the broker's disk.
    task_default_delivery_mode="transient",
    # So that a busy worker holds back no message that an idle one could take.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    # None is running when a solo worker notices the loss. False only adds a warning.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
