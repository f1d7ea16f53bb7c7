"""Identifiers that carry their own check digits."""

import re

_VIN_VALUES = dict(zip("0123456789ABCDEFGHJKLMNPRSTUVWXYZ", "012345678912345678123457923456789", strict=True))
_VIN_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)


def _digits(cell: str, pattern: str) -> list[int]:
    """The digits of a cell that has this pattern apart from its separators, X being ten; else none."""
    bare = re.sub(r"[-. /]", "", cell.upper())
    return [10 if c == "X" else int(c) for c in bare] if re.fullmatch(pattern, bare, re.ASCII) else []


def _descending_mod_11(digits: list[int]) -> bool:
    return bool(digits) and sum(n * digit for n, digit in enumerate(reversed(digits), 1)) % 11 == 0


def _gs1(digits: list[int]) -> bool:
    return bool(digits) and (sum(digits[-1::-2]) + 3 * sum(digits[-2::-2])) % 10 == 0


def isbn(cell: str) -> bool:
    cell = re.sub(r"(?i)^isbn(-1[03])?:?", "", cell)
    # Spreadsheets drop the leading zero of a ten-digit one.
    return _descending_mod_11(_digits(cell, r"\d{8,9}[\dX]")) or _gs1(_digits(cell, r"97[89]\d{10}"))


def issn(cell: str) -> bool:
    return _descending_mod_11(_digits(cell, r"\d{7}[\dX]"))


def barcode(cell: str) -> bool:
    return _gs1(_digits(cell, r"\d{8}|\d{12,14}"))


def card(cell: str) -> bool:
    digits = _digits(cell, r"[2-6]\d{14,15}")
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return bool(digits) and (sum(digits[-1::-2]) + sum(doubled)) % 10 == 0


def iban(cell: str) -> bool:
    bare = cell.upper().replace(" ", "")
    if not re.fullmatch(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}", bare):
        return False
    return int("".join(str(int(c, 36)) for c in bare[4:] + bare[:4])) % 97 == 1


def _brazilian(digits: list[int], cycle: int) -> bool:
    def check(body: list[int]) -> int:
        return sum((2 + n % cycle) * digit for n, digit in enumerate(reversed(body))) * 10 % 11 % 10

    return len(set(digits)) > 1 and digits[-2:] == [check(digits[:-2]), check(digits[:-1])]


def cpf(cell: str) -> bool:
    return _brazilian(_digits(cell, r"\d{11}"), cycle=10)


def cnpj(cell: str) -> bool:
    return _brazilian(_digits(cell, r"\d{14}"), cycle=8)


def vin(cell: str) -> bool:
    if len(cell) != 17 or cell.isdigit() or not set(cell) <= set(_VIN_VALUES):
        return False
    total = sum(int(_VIN_VALUES[c]) * weight for c, weight in zip(cell, _VIN_WEIGHTS, strict=True))
    return cell[8] == "0123456789X"[total % 11]
