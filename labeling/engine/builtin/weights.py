"""The weight of each source, and the curves of the confidence. benchmarks/naming_weights.py fits them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_name("weights.toml")
FIXED = {"preference": 1.0, "listed": 1.0, "known": 1.0}
"""Sources whose features are points already."""


@cache
def fitted() -> dict[str, Any]:
    """By `setting`: its "weights" and its "curve"."""
    return tomllib.loads(PATH.read_text("utf-8"))


def setting(*, has_model: bool, is_alone: bool, only_given: bool) -> str:
    if not has_model:
        return "without_model"
    if not only_given:
        return "found"
    return "alone" if is_alone else "given"
