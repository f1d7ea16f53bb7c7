import os

import click


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. For any but loopback, set LABELWRIGHT_URL too.",
)
@click.option("--no-worker", is_flag=True, help="Serve pages only. Jobs wait until a worker runs.")
def command(port: int, host: str, no_worker: bool) -> None:
    """Start the web app and its background workers."""
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "labelwright.settings"
    django.setup()
    from labelwright.serving.server import serve

    serve(host, port, with_workers=not no_worker)
