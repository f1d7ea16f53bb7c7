from decimal import Decimal

from labelwright.projects import history
from tests.support.relations import first_of, rows_of


def test_a_rule_goes_by_all_the_values_and_an_edit_outlasts_the_bin(project, user, api, press, add_table):
    weights = ["2.137"] * 1200 + ["0.750", "heavy"]
    add_table("".join(f"item {n},{weight}\n" for n, weight in enumerate(weights)).encode())
    relation = first_of(project)
    base, column = f"/projects/{project.pk}/relations/{relation.key}", relation.columns()[1]
    assert list(rows_of(relation)[0].values()) == ["item 0", "2.137"]

    api("put", f"{base}/columns/{column.id}/rules", {"type": "number"})
    rows = rows_of(first_of(project))
    assert (rows[0]["column_2"], "“heavy”" in rows[-1]["flags"]) == (Decimal("2.137"), True)

    api("put", f"{base}/rows/1202/cells/{column.id}", {"value": "9"})
    for action in ("remove", "restore"):
        press(action, project.files.get())
    assert rows_of(first_of(project))[-1] == {"column_1": "item 1201", "column_2": 9, "flags": None}

    history.undo(project.history.get(kind="labeling.rules"), user)
    assert [row["column_2"] for row in rows_of(first_of(project))[-2:]] == ["0.750", "9"]
