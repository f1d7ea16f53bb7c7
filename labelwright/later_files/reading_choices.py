"""Which of the choices that were made for a source's last file hold for its next."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from labelwright.files.errors import Doubt

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Options = TypeVar("_Options", bound="DataclassInstance")

# These tell of one file's bytes, which the next may have saved in another way.
_ONLY_IN_DOUBT = {"encoding", "separator", "sheet", "format", "offsets"}
_OF_ONE_FILE = {"source", "random", "remote_table"}


def as_options(cls: type[_Options], choices: Mapping[str, Any]) -> _Options:
    """Those of them that a reader's dataclass has."""
    return cls(**{each.name: choices[each.name] for each in fields(cls) if each.name in choices})


def of_source(choices: Mapping[str, Any]) -> dict[str, Any]:
    return {option: value for option, value in choices.items() if option not in _OF_ONE_FILE}


def inherited(earlier: Mapping[str, Any], doubts: Mapping[str, Doubt]) -> dict[str, Any]:
    """`doubts` are those of the next file, read with no choices."""
    answers = {(option, value) for option, doubt in doubts.items() for value, _caption in doubt.choices}
    # If the likeliest separator gives the source's columns, it is the one.
    likeliest = {"separator": doubts["separator"].choices[0][0]} if "separator" in doubts else {}
    return likeliest | {
        option: value
        for option, value in of_source(earlier).items()
        if option not in _ONLY_IN_DOUBT or (option, value) in answers
    }
