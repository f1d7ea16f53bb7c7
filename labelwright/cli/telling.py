"""What a command says on standard error about a file that it has read."""

import shlex
from collections.abc import Iterable, Mapping

from labelwright.cli.console import display_name, warn
from labelwright.errors import LabelwrightError
from labelwright.files.errors import Doubt, Problem, Problems
from labelwright.files.tables import Table, TableOptions
from labelwright.values.flags import Cause, FlagCounts

_ADVICE = {
    Cause.DECIMAL_MARK: "Say which is the decimal mark with --decimal point or --decimal comma.",
    Cause.DATE_ORDER: "Say which comes first with --date-order dmy or --date-order mdy.",
    Cause.MIXED_UNITS: "To have units converted, give the column a `unit` in a Table Schema.",
    Cause.OTHER_SITES_UNIT: "To have units converted, end the column's name with one, as in weight_kg.",
}


def tell_problems(path: str, problems: Iterable[Problem]) -> None:
    for problem in problems:
        warn(f"{display_name(path)}: {problem}")
    if isinstance(problems, Problems) and problems.unlisted:
        warn(f"{display_name(path)}: and {problems.unlisted:,} more like these.")


def tell_doubts(path: str, doubts: Mapping[str, Doubt], *, prefix: str = "") -> None:
    """Stops the command if there is any, so call it before writing. `prefix` is that of the file's flags."""
    questions = []
    for doubt in doubts.values():
        flag = prefix + ("input-format" if doubt.option == "format" else doubt.option.replace("_", "-"))
        answers = [
            f"--{flag} {shlex.quote(value)}" + ("" if caption.lower() == value.lower() else f" ({caption})")
            for value, caption in doubt.choices
        ]
        questions.append(f"{doubt} Give {' or '.join(answers)}.")
    if questions:
        raise LabelwrightError(f"{display_name(path)}: {' '.join(questions)}")


def tell_flags(counts: FlagCounts) -> None:
    for warning in counts.warnings():
        warn(warning)
    for cause, advice in _ADVICE.items():
        if cause in counts.causes:
            warn(advice)


def tell_about_table(path: str, table: Table, options: TableOptions) -> None:
    """Call it once the rows have been read."""
    name = display_name(path)
    if table.header is not None and table.keys is None and not options.first_row:
        warn(f"{name}: The first row was read as column names. Use --first-row data to keep it as a row.")
    tell_problems(path, table.problems)
    if table.rows_set_aside:
        counts = (
            f"{table.rows_read:,} rows read, {table.rows_kept:,} kept, {table.rows_set_aside:,} set aside."
        )
        hint = " Use --start-line 1 to keep title lines." if table.has_titles else ""
        hint += " Use --totals keep to keep totals and notes." if table.has_totals else ""
        warn(f"{name}: {counts}{hint}")
