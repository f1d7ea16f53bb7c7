"""Prepares the database, then runs the web server and the workers until Ctrl-C."""

import errno
import socket
from contextlib import nullcontext

import click
import waitress
from django.conf import settings
from django.db import connection

from labelwright.accounts import first_admin
from labelwright.errors import LabelwrightError
from labelwright.files.limits import FILE_SIZE
from labelwright.serving.startup import prepare_broker, prepare_database
from labelwright.serving.supervisor import supervised_workers
from labelwright.wsgi import application


def run(host: str, port: int, *, with_workers: bool) -> None:
    with _listen(host, port) as listener:
        prepare_database()
        prepare_broker()
        server = waitress.create_server(
            application,
            sockets=[listener],
            threads=8,
            ident="Labelwright",
            # Behind a proxy that ends HTTPS, every request came by HTTPS.
            url_scheme=settings.PUBLIC_ORIGIN.partition(":")[0] or "http",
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


def _announce(port: int) -> None:
    origin = settings.PUBLIC_ORIGIN or f"http://127.0.0.1:{port}"
    click.echo(f"Labelwright is running at {origin}/ (Ctrl-C stops it).\nData: {settings.DATA_FOLDER}")
    if first_admin.is_needed():
        click.echo(
            f"\nOpen this link to create the admin. It works once:\n\n  {origin}{first_admin.link_path()}\n"
        )
    connection.close()
