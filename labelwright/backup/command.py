from pathlib import Path

import click

from labelwright.cli.console import terminal_progress, warn
from labelwright.serving.startup import start_django


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write everything to one file. The server may be running.

    \b
    Example:
      labelwright backup site.backup
    """
    start_django()
    from labelwright.backup.saving import save

    with terminal_progress() as progress:
        contents = save(file, progress)
    warn(f"Saved {contents} to {file}.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Delete the accounts and projects that are there now.")
def restore(file: Path, replace: bool) -> None:
    """Load a backup, whole or not at all. The server may be running.

    \b
    Example:
      labelwright restore site.backup
    """
    start_django()
    from labelwright.backup import restoring

    with terminal_progress() as progress:
        contents = restoring.restore(file, replace=replace, progress=progress)
    warn(f"Restored {contents} from {file}.")
