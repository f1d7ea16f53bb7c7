"""The `labelwright` command. Each subcommand is imported only when it is asked for."""

import sys
from pkgutil import resolve_name

import click

from labelwright.errors import LabelwrightError

_COMMANDS = {
    "serve": "labelwright.serving.command:serve",
    "label": "labeling.command:command",
    "tag": "annotation.command:command",
    "map": "extraction.command:command",
    "preview": "labelwright.files.command:command",
    "worker": "labelwright.serving.command:worker",
    "backup": "labelwright.backup.command:backup",
    "restore": "labelwright.backup.command:restore",
    "reset-password": "labelwright.accounts.command:reset_password",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(_COMMANDS[cmd_name]) if cmd_name in _COMMANDS else None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="labelwright")
def _commands() -> None:
    """Give a schema back to data that lost it."""


def main() -> None:
    try:
        _commands(prog_name="labelwright")
    except LabelwrightError as error:
        click.echo(f"labelwright: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        click.echo(f"labelwright: {place}{error.strerror or error}", err=True)
        sys.exit(2)


if __name__ == "__main__":
    main()
