"""Prepares the database, then runs the web server and the workers until Ctrl-C."""

import errno
import signal
import socket
import sqlite3
from contextlib import closing, nullcontext, suppress

import click
import waitress
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from filelock import FileLock

from labelwright.accounts import first_admin
from labelwright.errors import LabelwrightError
from labelwright.files.limits import FILE_SIZE
from labelwright.serving.supervisor import supervised_workers
from labelwright.wsgi import application


def serve(host: str, port: int, *, with_workers: bool) -> None:
    # A shell starts a background process with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listen(host, port) as listener:
        _prepare_database()
        _prepare_broker()
        server = waitress.create_server(
            application,
            sockets=[listener],
            threads=8,
            ident="Labelwright",
            # Room for several files at their limit; the page refuses a larger one before it is sent.
            max_request_body_size=5 * FILE_SIZE.value + 2**30,
        )
        with supervised_workers(settings.DATA_FOLDER) if with_workers else nullcontext():
            _announce(listener.getsockname()[1])
            server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise LabelwrightError(
                f"Port {port} is in use. Stop the program that has it, or choose another: "
                f"`labelwright serve --port {port + 1}` or `make run PORT={port + 1}`."
            ) from error
        raise LabelwrightError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def _prepare_database() -> None:
    with FileLock(settings.DATA_FOLDER / "migrate.lock"):
        try:
            connection.ensure_connection()
        except OperationalError as error:
            cause = str(error).strip().partition("\n")[0]
            raise LabelwrightError(f"The database cannot be opened: {cause}") from error
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        call_command("clearsessions")


def _prepare_broker() -> None:
    """Makes the SQLite broker's tables before three processes race to, and drops delivered messages."""
    path = settings.BROKER_URL.removeprefix("sqla+sqlite:///")
    if path == settings.BROKER_URL:
        return
    from labelwright.celery import app
    from labelwright.jobs.models import Lane

    with app.connection_for_write() as broker:
        for lane in Lane.values:
            broker.default_channel.queue_declare(f"labelwright.{lane}")
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as store:
        store.execute("PRAGMA journal_mode=WAL")
        store.execute("DELETE FROM kombu_message WHERE NOT visible")


def _announce(port: int) -> None:
    origin = settings.PUBLIC_ORIGIN or f"http://127.0.0.1:{port}"
    click.echo(f"Labelwright is running at {origin}/ (Ctrl-C stops it).\nData: {settings.DATA_FOLDER}")
    if first_admin.is_needed():
        click.echo(
            f"\nOpen this link to create the admin. It works once:\n\n  {origin}{first_admin.link_path()}\n"
        )
    connection.close()
