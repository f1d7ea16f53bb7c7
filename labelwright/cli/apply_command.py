"""`labelwright apply`: a project's recipe, on new files."""

import sys
from dataclasses import asdict

import click

from labelwright.cli import console, flags
from labelwright.cli.telling import tell_doubts
from labelwright.errors import LabelwrightError
from labelwright.files.tables import TableOptions
from labelwright.files.writers import WRITERS
from labelwright.later_files.types import Mode


@click.command("apply")
@click.argument("recipe_path", metavar="RECIPE")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--source",
    default="",
    metavar="NAME",
    help="The recipe's table or site that the files are of.  [default: recognised]",
)
@click.option(
    "--mode",
    type=click.Choice([mode.value for mode in Mode]),
    help="How a file's rows join those of the files before it.  [default: as the recipe has it, or add]",
)
@click.option(
    "--key", multiple=True, metavar="COLUMN", help="A column by which a row is known from file to file."
)
@click.option(
    "--suggested", is_flag=True, help="Map the records that nobody has approved as the model suggests."
)
@flags.reading()
@flags.writing
def command(
    recipe_path: str,
    paths: tuple[str, ...],
    source: str,
    mode: str | None,
    key: tuple[str, ...],
    suggested: bool,
    options: TableOptions,
    output: str,
    output_format: str,
) -> None:
    """Make a project's table from new files, by its recipe.

    Give the oldest file first; - is standard input. Whatever needs a person is named on standard error, and
    the exit status is then 1.

    \b
    Example:
      labelwright apply stock.recipe january.csv february.csv -o stock.csv
    """
    from labelwright.recipes import recipe as recipes
    from labelwright.recipes.applying import Applying, InDoubt, Options

    reading = {name: value for name, value in asdict(options).items() if value}
    chosen = Options(source, mode or "", key, suggested, reading)
    with (
        console.open_output(output, inputs=[recipe_path, *paths]) as out,
        console.terminal_progress() as progress,
    ):
        try:
            with console.open_input(recipe_path) as stream:
                applying = Applying(recipes.read(stream), chosen, progress)
        except recipes.UnreadableRecipe as error:
            raise LabelwrightError(f"{console.display_name(recipe_path)}: {error}") from error
        for path in paths:
            with console.open_input(path) as stream:
                try:
                    applying.add(stream, console.display_name(path))
                except InDoubt as error:
                    tell_doubts(path, error.doubts)
        table = applying.finished()
        WRITERS[output_format].write(
            out.buffer, table.columns, table.values(for_csv=output_format != "jsonl")
        )
    for note in [*applying.remarks, *table.needs_a_person]:
        console.warn(note)
    if table.needs_a_person:
        sys.exit(1)
