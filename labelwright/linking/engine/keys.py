"""Keys, in a form that is the same however a source writes them."""

import re
from collections.abc import Sequence
from contextlib import suppress

import stdnum.isbn
from stdnum.exceptions import ValidationError

from labelwright.learning.names import checksums
from labelwright.values.text import PLACEHOLDERS, fold

_SEPARATORS = re.compile(r"[-\s]")
_BARCODE = re.compile(r"\d{8,14}|\d{9}x")
_GTIN = 14
_CELLS_TO_JUDGE_BY = 200
_MOSTLY = 0.8
_FEWEST = 3


def barcode(text: str) -> str:
    """As 14 digits, so that an ISBN-10 is its ISBN-13 and a UPC its EAN. Empty if it fails its check."""
    bare = _SEPARATORS.sub("", text.lower())
    if not _BARCODE.fullmatch(bare) or not bare.strip("0"):
        return ""
    if len(bare) == 10:
        with suppress(ValidationError):
            return stdnum.isbn.validate(bare, convert=True).zfill(_GTIN)
    # A spreadsheet drops the zero with which a UPC begins.
    return bare.zfill(_GTIN) if checksums.barcode(bare.zfill(_GTIN)) else ""


def holds_barcodes(cells: Sequence[str]) -> bool:
    """One number in ten has a right check digit by chance."""
    filled = [cell for cell in dict.fromkeys(cells) if any(map(str.isdecimal, cell))][:_CELLS_TO_JUDGE_BY]
    return sum(map(bool, map(barcode, filled))) >= max(_MOSTLY * len(filled), _FEWEST)


def plain(text: str) -> str:
    """Empty for what stands for no key, such as N/A or 0."""
    bare = _SEPARATORS.sub("", fold(text))
    return "" if text.strip().lower() in PLACEHOLDERS or not bare.strip("0") else barcode(bare) or bare
