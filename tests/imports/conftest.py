import pytest
from django.db import connection

from labelwright.imports import kinds
from tests.imports import toy


@pytest.fixture
def project(db, make_project, monkeypatch):
    """Takes files of the toy kind."""
    monkeypatch.setitem(kinds.KINDS, toy.KIND.key, toy.KIND)
    with connection.cursor() as cursor:
        cursor.execute(toy.CREATE_TABLE)
    yield make_project("labeling")
    with connection.cursor() as cursor:
        cursor.execute("DROP TABLE toy_row")


@pytest.fixture(params=[False, True], ids=["as it is read", "in parts"])
def in_parts(request, monkeypatch):
    monkeypatch.setattr(toy.ToyImporter, "in_parts", request.param)
    monkeypatch.setattr("labelwright.imports.tasks._ROWS_A_PART", 4)
