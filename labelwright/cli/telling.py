"""What a command says on standard error about a file that it has read."""

from collections.abc import Iterable, Mapping

from labelwright.cli.console import display_name, warn
from labelwright.files.errors import Problem, Problems
from labelwright.files.tables import Table, TableOptions
from labelwright.values.flags import Cause, FlagCounts

_ADVICE = {
    Cause.DECIMAL_MARK: "Say which is the decimal mark with --decimal point or --decimal comma.",
    Cause.DATE_ORDER: "Say which comes first with --date-order dmy or --date-order mdy.",
    Cause.MIXED_UNITS: "To have units converted, give the column a `unit` in a Table Schema.",
}


def tell_problems(path: str, problems: Iterable[Problem]) -> None:
    for problem in problems:
        warn(f"{display_name(path)}: {problem}")
    if isinstance(problems, Problems) and problems.unlisted:
        warn(f"{display_name(path)}: and {problems.unlisted:,} more like these.")


def tell_doubts(path: str, doubts: Mapping[str, str], *, has_flags: bool = True) -> None:
    """The reading flags are for a command's arguments, not for a file such as that of --train."""
    for option, doubt in doubts.items():
        flag = "input-format" if option == "format" else option.replace("_", "-")
        warn(f"{display_name(path)}: {doubt}" + (f" Use --{flag} to choose." if has_flags else ""))


def tell_flags(counts: FlagCounts) -> None:
    for warning in counts.warnings():
        warn(warning)
    for cause, advice in _ADVICE.items():
        if cause in counts.causes:
            warn(advice)


def tell_about_table(path: str, table: Table, options: TableOptions) -> None:
    """Call it once the rows have been read."""
    name = display_name(path)
    tell_doubts(path, table.doubts)
    if table.looks_like_header and not options.first_row:
        warn(f"{name}: The first row was read as data. If it names the columns, use --first-row header.")
    tell_problems(path, table.problems)
    if table.rows_set_aside:
        counts = (
            f"{table.rows_read:,} rows read, {table.rows_kept:,} kept, {table.rows_set_aside:,} set aside."
        )
        hint = " Use --start-line 1 to keep title lines." if table.has_titles else ""
        warn(f"{name}: {counts}{hint}")
