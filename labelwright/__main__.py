"""The `labelwright` command. Each subcommand is imported only when it is asked for."""

import os
import signal
import sys
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Any, NoReturn

import click

from labelwright.cli.terminal import escape_line
from labelwright.errors import LabelwrightError

_COMMANDS = {
    "serve": "labelwright.serving.command:serve",
    "label": "labeling.command:command",
    "tag": "annotation.command:command",
    "map": "extraction.command:command",
    "match": "labelwright.linking.command:command",
    "apply": "labelwright.cli.apply_command:command",
    "preview": "labelwright.cli.preview_command:command",
    "rules": "labelwright.cli.rules_command:command",
    "worker": "labelwright.serving.command:worker",
    "backup": "labelwright.backup.command:backup",
    "restore": "labelwright.backup.command:restore",
    "reset-password": "labelwright.serving.reset_password:reset_password",
}
# As a shell reports a program that a closed pipe ended.
_CLOSED_PIPE = 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            return resolve_name(_COMMANDS[cmd_name])
        if not ctx.resilient_parsing and (alike := get_close_matches(cmd_name, _COMMANDS, 1)):
            ctx.fail(f"No such command {cmd_name!r}. Did you mean {alike[0]!r}?")
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:  # It may quote a file's name.
            raise click.UsageError(escape_line(error.format_message()), error.ctx) from error
        # Click would end both of these with status 1, which here means that some items were bad.
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it at exit.
            sys.exit(_CLOSED_PIPE)
        except KeyboardInterrupt:
            # Only a death by the signal stops a shell's loop over many files.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="labelwright")
def commands() -> None:
    """Give a schema back to data that lost it.

    label, tag, map, match, apply, preview and rules need no server. They exit with 1 if some items were bad,
    and with 2 if a whole file was.

    \b
    Examples:
      labelwright serve
      labelwright label orders.csv -o named.csv
      labelwright tag --help
    """


def main() -> None:
    try:
        commands(prog_name="labelwright")
    except LabelwrightError as error:
        _fail(str(error))
    except MemoryError:
        _fail("There is not enough memory. Try a part of the input.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}")


def _fail(message: str) -> NoReturn:
    click.echo(f"labelwright: {escape_line(message)}", err=True)
    sys.exit(2)


if __name__ == "__main__":
    main()
