"""A recipe leaves the project, runs with no server, and starts another."""

import io
import json
import subprocess
import sys
import zipfile
from decimal import Decimal
from importlib.resources import files

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from labelwright.errors import LabelwrightError
from labelwright.notebook import apply_recipe
from labelwright.projects import workflows
from labelwright.projects.models import Project
from labelwright.recipes import recipe as recipes
from labelwright.recipes.applying import applier_of
from tests.later import ads, stock
from tests.later.people import as_csv, only, words
from tests.later.stock import COLUMNS, FEBRUARY, FILES, JANUARY, item

pytestmark = pytest.mark.django_db
both = pytest.mark.parametrize("workflow", ["labeling", "extraction"])
all_three = pytest.mark.parametrize("workflow", ["labeling", "annotation", "extraction"])


def started(analyst):
    """And the name and the content of its next file."""
    if analyst.project.workflow_key == "annotation":
        return ads.start(analyst), "ads-feb.csv", ads.FILES["ads-feb.csv"][1]
    return stock.start(analyst), "stock-feb.csv", FILES["stock-feb.csv"][1]


def rewritten(content, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        document = json.loads(old.read("recipe.json"))
        change(document)
        for name in old.namelist():
            new.writestr(name, json.dumps(document) if name == "recipe.json" else old.read(name))
    return out.getvalue()


@all_three
def test_the_command_needs_no_django_and_a_new_project_gives_the_same_rows(analyst_of, workflow):
    analyst, name, content = started(analyst_of(workflow))
    recipe = analyst.save_recipe()
    (analyst.folder / name).write_bytes(content)
    code = "import sys; sys.modules['django'] = None; from labelwright.__main__ import main; main()"
    run = subprocess.run(
        [sys.executable, "-c", code, "apply", recipe, analyst.folder / name], capture_output=True, check=False
    )
    assert (run.returncode, run.stderr) == (0, b"")

    new = analyst.start_from_recipe()
    assert "later file of" in new.add(name, content)
    assert new.table() == analyst.apply(name)[0]
    assert len(new.table()) == run.stdout.count(b"\n") - 1 == len(FEBRUARY)
    assert new.save_recipe().stat().st_size
    assert new.apply(name)[0] == new.table()


def test_the_sample_sites_come_out_as_in_the_app(analyst_of, user):
    analyst = analyst_of("extraction")
    workflows.of(analyst.project).load_sample(analyst.project, user)
    analyst.run_jobs()
    for site in analyst.sites():
        analyst.api("put", f"/extraction/sites/{site['id']}/approval")
    analyst.save_recipe()
    rows, _status, said = analyst.apply(*sorted(files("extraction").joinpath("sample/sites").iterdir()))
    assert "No approved mapping" not in said
    assert rows == analyst.table()[-sum(site["records"] for site in analyst.sites()) :]


def test_the_sample_ads_come_out_as_in_the_app(analyst_of, user):
    analyst = analyst_of("annotation")
    workflows.of(analyst.project).load_sample(analyst.project, user)
    analyst.run_jobs()
    analyst.api("post", "/annotation/extract")
    analyst.run_jobs()
    analyst.save_recipe()
    assert analyst.apply(files("annotation.sample").joinpath("ads.jsonl"))[0] == analyst.table()


def test_a_recipes_approval_is_credited_to_nobody_and_its_model_maps_a_new_site(analyst_of):
    analyst = stock.start(analyst_of("extraction"))
    analyst.save_recipe()
    new = analyst.start_from_recipe()
    new.add("stock-feb.csv", FILES["stock-feb.csv"][1])
    assert {
        row["origin_approver"] for row in new.api("get", "/relations/table/rows?origin=true")["items"]
    } == {None}

    rival = as_csv(map(item, range(30, 40)), COLUMNS[::-1], dict(zip(COLUMNS, "abcd", strict=True)))
    new.upload("rival.csv", rival)
    rows, status, said = analyst.apply("rival.csv", flags=["--first-row", "header"])
    assert (rows, status, "No approved mapping covers its records of “rival”" in said) == ([], 1, True)
    rows, status, said = analyst.apply("rival.csv", flags=["--suggested", "--first-row", "header"])
    assert (only(rows, COLUMNS), status) == (only(map(item, range(30, 40)), COLUMNS), 1)


@both
@pytest.mark.parametrize(
    ("rows", "columns", "said"),
    [
        ([*FEBRUARY, item(20, price="soon")], COLUMNS, "price: 1 cell is flagged"),
        (stock.MARCH, [*COLUMNS, "colour"], "“colour” is a new column."),
        (FEBRUARY, COLUMNS[:3], "The file has no column “price”."),
        (
            [row | {"price": row["price"].replace(".", "")} for row in FEBRUARY],
            COLUMNS,
            "A usual value of “price”",
        ),
        ([*FEBRUARY, item(5, price="1.00")], COLUMNS, "These lines share their key with another row: 6, 13."),
    ],
    ids=["flag", "new", "missing", "drift", "key"],
)
def test_what_needs_a_person_is_named_and_sets_the_status(analyst_of, workflow, rows, columns, said):
    analyst = stock.start(analyst_of(workflow))
    analyst.add("stock-feb.csv", FILES["stock-feb.csv"][1])
    analyst.save_recipe()
    (analyst.folder / "stock-mar.csv").write_bytes(as_csv(rows, columns))
    table, status, told = analyst.apply("stock-mar.csv")
    assert (len(table), status) == (len(rows), 1)
    assert said in told


@both
def test_a_title_line_is_named_but_needs_nobody(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow))
    analyst.save_recipe()
    (analyst.folder / "stock-feb.csv").write_bytes(b"Stock, February\n\n" + FILES["stock-feb.csv"][1])
    table, status, told = analyst.apply("stock-feb.csv")
    assert (len(table), status, "Set aside as a title" in told) == (len(FEBRUARY), 0, True)


@both
def test_problems_that_are_not_listed_are_counted(analyst_of, workflow):
    analyst = stock.start(analyst_of(workflow))
    analyst.save_recipe()
    (analyst.folder / "stock-feb.csv").write_bytes(
        as_csv(map(item, range(130)), COLUMNS).replace(b"\n", b"\n\n")
    )
    assert "More lines have problems that are not listed: 31." in analyst.apply("stock-feb.csv")[2]


def test_problems_of_ads_that_are_not_listed_are_counted(analyst_of):
    analyst = ads.start(analyst_of("annotation"))
    analyst.save_recipe()
    (analyst.folder / "ads-feb.csv").write_bytes(
        as_csv(map(ads.ad, range(130)), ["id", "text", "town"]).replace(b"\n", b"\n\n")
    )
    assert "More lines have problems that are not listed: 31." in analyst.apply("ads-feb.csv")[2]


@pytest.mark.parametrize("change", [{"place": -1}, {"place": 1}, {"ignored": True}], ids=str)
def test_a_column_that_no_project_could_have_is_damage(analyst_of, change):
    content = stock.start(analyst_of("labeling")).save_recipe().read_bytes()
    damaged = rewritten(content, lambda each: each["sources"][0]["details"]["columns"][0].update(change))
    with pytest.raises(recipes.UnreadableRecipe, match="damaged"):
        applier_of(recipes.read(io.BytesIO(damaged)))


def test_a_file_of_no_known_table_is_never_given_its_names(analyst_of):
    analyst = stock.start(analyst_of("labeling"))
    analyst.save_recipe()
    (analyst.folder / "other.csv").write_bytes(b"town,people\nLima,9000000\nOslo,700000\n")
    rows, status, said = analyst.apply("stock-jan.csv", "other.csv")
    assert (len(rows), status, "other.csv: Nothing shows which table" in said) == (len(JANUARY), 1, True)
    with pytest.raises(LabelwrightError, match="Nothing shows which table"):
        analyst.apply("other.csv")


def test_a_notebook_gets_typed_values_in_one_call(analyst_of):
    analyst = stock.start(analyst_of("extraction"))
    (analyst.folder / "stock-feb.csv").write_bytes(as_csv([*FEBRUARY, item(20, price="soon")], COLUMNS))
    paths = [analyst.folder / name for name in ("stock-jan.csv", "stock-feb.csv")]
    with pytest.warns(UserWarning, match="price: 1 cell is flagged"):
        result = apply_recipe(analyst.save_recipe(), *paths, mode="update", key="sku")
    assert result["columns"] == [*COLUMNS, "colour", "flags"]
    assert {row["sku"]: row["price"] for row in result["rows"]}["K-101"] == Decimal("11.75")
    assert (len(result["rows"]), len(result["needs_a_person"])) == (13, 1)


def test_the_page_says_what_is_in_it_and_an_ignored_column_is_not(analyst_of):
    analyst = stock.start(analyst_of("labeling"))
    assert "a hash of each cell" in words(
        analyst.client.get(reverse("recipe", args=[analyst.project.pk])).text
    )
    analyst.name_columns({4: None})
    with analyst.save_recipe().open("rb") as file:
        price = recipes.read(file).sources[0].known.sketches[3]
    assert (price.cells, price.quartiles) == (list(range(2, 22, 2)), [])
    assert list(analyst.apply("stock-jan.csv")[0][0]) == [*COLUMNS[:3], "file", "flags"]


@all_three
def test_a_project_with_nothing_to_give_says_so(analyst_of, workflow):
    analyst = analyst_of(workflow)
    assert "Download the recipe" not in analyst.client.get(reverse("recipe", args=[analyst.project.pk])).text
    assert analyst._api("get", f"/projects/{analyst.project.pk}/recipe").status_code == 422


@all_three
def test_a_damaged_or_newer_recipe_is_refused(analyst_of, workflow):
    analyst, _name, _content = started(analyst_of(workflow))
    content = analyst.save_recipe().read_bytes()
    middle = len(content) // 2
    refused = {
        b"sku,price\n": "not a recipe",
        content[:middle]: "damaged",
        content[:middle] + bytes([content[middle] ^ 255]) + content[middle + 1 :]: "damaged",
        rewritten(content, lambda each: each.update(format=2)): "in format 2",
        rewritten(content, lambda each: each.update(workflow="os")): "damaged",
        rewritten(content, lambda each: each["sources"][0].update(details={})): "damaged",
        rewritten(content, lambda each: each["sources"][0]["known"].update(mode="merge")): "damaged",
        rewritten(
            content, lambda each: each["sources"][-1]["known"]["sketches"][0].update(cells=[1])
        ): "damaged",
    }
    for damaged, reason in refused.items():
        with pytest.raises(recipes.UnreadableRecipe, match=reason):
            applier_of(recipes.read(io.BytesIO(damaged)))
        sent = {"recipe": SimpleUploadedFile("my.recipe", damaged)}
        assert reason in analyst.client.post(reverse("start_from_recipe"), sent, follow=True).text
    assert Project.objects.count() == 1
