"""Identifiers that carry their own check digits."""

import re

import stdnum.iban
import stdnum.isbn
import stdnum.issn
from stdnum import ean, luhn
from stdnum.br import cnpj as br_cnpj
from stdnum.br import cpf as br_cpf

_VIN_VALUES = dict(zip("0123456789ABCDEFGHJKLMNPRSTUVWXYZ", "012345678912345678123457923456789", strict=True))
_VIN_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)


def _bare(cell: str) -> str:
    return re.sub(r"[-. /]", "", cell)


def isbn(cell: str) -> bool:
    return stdnum.isbn.is_valid(_bare(re.sub(r"(?i)^isbn(-1[03])?:?", "", cell)))


def issn(cell: str) -> bool:
    return stdnum.issn.is_valid(_bare(cell))


def barcode(cell: str) -> bool:
    return ean.is_valid(_bare(cell))


def card(cell: str) -> bool:
    return bool(re.fullmatch(r"[2-6][0-9]{14,15}", _bare(cell))) and luhn.is_valid(_bare(cell))


def iban(cell: str) -> bool:
    return stdnum.iban.is_valid(cell, check_country=False)


def cpf(cell: str) -> bool:
    return len(set(_bare(cell))) > 1 and br_cpf.is_valid(_bare(cell))


def cnpj(cell: str) -> bool:
    return br_cnpj.is_valid(cell)


def vin(cell: str) -> bool:
    """python-stdnum has no check for it."""
    if len(cell) != 17 or cell.isdigit() or not set(cell) <= set(_VIN_VALUES):
        return False
    total = sum(int(_VIN_VALUES[c]) * weight for c, weight in zip(cell, _VIN_WEIGHTS, strict=True))
    return cell[8] == "0123456789X"[total % 11]
