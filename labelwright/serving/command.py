import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from labelwright.serving.startup import prepare_broker, prepare_database, start_django


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    show_default=True,
    help="0 takes a free one.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    show_default=True,
    help="The address to listen on. For any but loopback, set LABELWRIGHT_URL too.",
)
@click.option("--no-worker", is_flag=True, help="Serve pages only, and leave jobs to `labelwright worker`.")
def serve(port: int, host: str, no_worker: bool) -> None:
    """Start the web app and its background workers.

    \b
    Examples:
      labelwright serve --port 8080
      LABELWRIGHT_URL=https://labels.example.org labelwright serve --host 0.0.0.0
    """
    with _until_stopped():
        _check_settings()
        start_django()
        from labelwright.serving import server

        server.run(host, port, with_workers=not no_worker)


@click.command()
def worker() -> None:
    """Run background jobs for a server elsewhere. The two share a database and a broker.

    \b
    Example:
      DATABASE_URL=postgresql://db/labels LABELWRIGHT_BROKER_URL=redis://db labelwright worker
    """
    with _until_stopped():
        _check_settings()
        start_django()
        from django.conf import settings

        from labelwright.serving.supervisor import supervised_workers

        prepare_database()
        prepare_broker()
        with supervised_workers(settings.DATA_FOLDER):
            click.echo("The workers are running (Ctrl-C stops them).")
            while True:
                time.sleep(3600)


def _check_settings() -> None:
    """Those that are read when they are used, where a bad one would stop somebody's page or job."""
    from labelwright.files import limits
    from labelwright.learning.language_model import default_model
    from labelwright.learning.names import vocabulary

    limits.check_settings()
    default_model()
    if files := vocabulary.configured():
        vocabulary.load(files)


@contextmanager
def _until_stopped() -> Iterator[None]:
    # SIGINT too, since a shell starts a background process with that ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
