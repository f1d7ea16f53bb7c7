"""The digests by which an append knows the rows that were sent."""

from hashlib import blake2b

from labelwright.files.writers.columns import Column
from labelwright.relations.deliveries import RowDigests

_IDENTITY = "0123456789abcdef"


def digests(names, *rows):
    noted = RowDigests()
    batch = [*zip(*rows, strict=True), [_IDENTITY] * len(rows), [""] * len(rows)]
    list(noted.noting([Column(name) for name in names], [batch]))
    return [pair.tobytes() for pair in noted.pairs]


def test_they_are_stored_and_so_must_never_change():
    whole = blake2b(f"{_IDENTITY}\0make\0Citroën\0year\0002009".encode(), digest_size=8).digest()
    assert digests(["year", "Make"], [2009, "Citroën"]) == [bytes.fromhex(_IDENTITY) + whole]


def test_empty_cells_and_other_rows_make_no_difference():
    [alone] = digests(["make", "year"], ["Ford", 2009])
    assert digests(["note", "make", "year"], [None, "Ford", 2009], ["new", "", None])[0] == alone


def test_a_text_that_moves_to_another_column_makes_a_difference():
    rows = [["x", "y"], ["y", "x"], ["xy", None], [None, "xy"], ["xby", None]]
    assert len(set(digests(["a", "b"], *rows))) == len(rows)
