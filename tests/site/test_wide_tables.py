"""Pages grow with fields plus columns, and batches shrink as rows grow."""

import pytest
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from extraction.models import Record, RecordSet
from extraction.selectors import rows
from labelwright.relations import catalogue, relation
from tests.later.conftest import analyst_of  # noqa: F401
from tests.later.people import as_csv, as_jsonl

pytestmark = pytest.mark.django_db

WIDTH = 8
NAMES = [f"c{at}" for at in range(WIDTH)]


def table(names=NAMES, count=4, word="v"):
    return as_csv([{name: f"{word}{row} {name}" for name in names} for row in range(count)], names)


def get(analyst, view, *ids, **query):
    response = analyst.client.get(reverse(view, args=[analyst.project.pk, *ids]), query)
    assert response.status_code == 200
    return response.text


def test_the_pages_of_a_wide_site_list_the_columns_and_the_sites_once(analyst_of):  # noqa: F811
    analyst = analyst_of("extraction")
    analyst.set_target(**dict.fromkeys(NAMES, "text"))
    analyst.send("/extraction/sources", "north.csv", table(), source="north")
    assert get(analyst, "extraction:site", analyst.sites()[0]["id"]).count("<option") == 2 * WIDTH + 1
    assert get(analyst, "extraction:record", Record.objects.first().pk).count("<option") == 2 * WIDTH + 1
    analyst.approve(NAMES)
    analyst.table()
    assert get(analyst, "linking:settings", "table").count("That of north") == 1
    chosen = [f"@{column.id}" for column in catalogue.find(analyst.project, "table").columns()]
    heads = LexborHTMLParser(get(analyst, "relations:table", "table", column=chosen)).css_first("thead")
    assert heads.html.count(chosen[-1]) == 2


def test_a_sites_warnings_leave_room_for_its_fields(analyst_of):  # noqa: F811
    analyst = analyst_of("extraction")
    columns = [{"name": name, "required": True} for name in NAMES]
    analyst.api("put", "/extraction/target", {"name": "target", "columns": columns})
    analyst.send("/extraction/sources", "north.csv", table(NAMES[:2]), source="north")
    assert get(analyst, "extraction:site", analyst.sites()[0]["id"]).count("which is required") == 3


def test_a_later_file_lists_the_earlier_columns_once(analyst_of):  # noqa: F811
    analyst = analyst_of("labeling")
    analyst.add("stock-jan.csv", table())
    analyst.upload("stock-feb.csv", table([*NAMES[:-2], "new", "newer"]))
    page = analyst.preview()
    assert len(page.css("select[name^=column-]")) == 2
    assert len(page.css("select[name^=column-] option")) == 2


@pytest.mark.parametrize("workflow", ["labeling", "annotation", "extraction"])
def test_long_rows_make_smaller_parts(analyst_of, monkeypatch, workflow):  # noqa: F811
    monkeypatch.setattr(relation, "_CHARACTERS_A_PART", 5000)
    analyst, texts = analyst_of(workflow), [f"{row} {'long ' * 200}end" for row in range(9)]
    if workflow == "extraction":
        analyst.set_target(text="text")
    if workflow == "annotation":
        analyst.add("long.jsonl", as_jsonl({"text": text} for text in texts))
    else:
        analyst.add("long.csv", as_csv([{"text": text, "n": text[0]} for text in texts], ["text", "n"]))
    if workflow == "extraction":
        analyst.approve({"text": "text"})
    found = catalogue.find(analyst.project, analyst.relation)
    assert max(part.size for part in found.parts()) == 4
    assert len({row.id for part in found.parts() for row in found.rows(part, found.columns(), None)}) == 9


def test_wide_records_are_read_and_linked_in_smaller_batches(analyst_of, monkeypatch):  # noqa: F811
    monkeypatch.setattr(relation, "_CELLS_A_PART", 2 * WIDTH)
    monkeypatch.setattr(rows, "_CHARACTERS_AT_ONCE", 300)
    analyst = analyst_of("extraction")
    analyst.set_target(**dict.fromkeys(NAMES, "text"))
    analyst.send("/extraction/sources", "north.csv", table(), source="north")
    record_set = RecordSet.objects.get()
    assert [len(stored) for stored in rows.in_order([record_set])] == [2, 2]
    assert len(rows.sample(record_set, 100)) == 2
    analyst.approve(NAMES)
    analyst.api("put", "/relations/table/linking", {})
    analyst.run_jobs()
    for key in ("table", "table-items"):
        assert [part.size for part in catalogue.find(analyst.project, key).parts()] == [2, 2]
