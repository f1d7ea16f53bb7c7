import logging
import os
import subprocess
import sys
from pathlib import Path

import yaml
from django.db import OperationalError
from django.test import Client

from labelwright.jobs import broker, recovery
from labelwright.logs import DiscreetFormatter


def test_the_production_settings_pass_the_deployment_check(tmp_path):
    settings = {"LABELWRIGHT_HOME": str(tmp_path), "LABELWRIGHT_URL": "https://labels.example.org"}
    environment = os.environ | settings | {"DJANGO_SETTINGS_MODULE": "labelwright.settings"}
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_health_names_what_is_down(client, monkeypatch):
    def health():
        response = Client().get("/health.json")
        return response.status_code, [name for name, up in response.json().items() if not up]

    recovery.beat("one", "quick")
    assert health() == (503, ["workers"])
    recovery.beat("two", "long")
    assert health() == (200, [])
    monkeypatch.setattr(broker, "is_reachable", lambda: False)
    assert health() == (503, ["broker"])
    assert client.get("/health/").text.count("badge error") == 1

    def unreachable(lane):
        raise OperationalError

    monkeypatch.setattr(recovery, "lane_has_worker", unreachable)
    assert health() == (503, ["database", "broker", "workers"])


def test_the_log_has_the_stack_but_neither_a_cell_nor_a_link():
    cell = "a private " + "value"
    try:
        try:
            int(cell)
        except ValueError as error:
            raise KeyError(cell) from error
    except KeyError:
        arguments = ("/join/s3cr3t/",)
        record = logging.LogRecord("x", logging.ERROR, "", 0, "Error: %s", arguments, sys.exc_info())
    text = DiscreetFormatter().format(record)
    assert "Raised KeyError" in text
    assert "Caused by ValueError" in text
    assert "int(cell)" in text
    assert cell not in text
    assert "s3cr3t" not in text


def test_compose_passes_every_setting_to_the_server_and_the_workers():
    services = yaml.safe_load(Path("compose.yaml").read_text("utf-8"))["services"]
    assert [services[name]["env_file"][0]["path"] for name in ("web", "worker")] == [".env", ".env"]
