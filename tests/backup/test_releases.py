"""Every release's data must open in this one, and show the same rows."""

import gzip
import json
from importlib.metadata import version

import pytest

from tests.backup import decided_site, saved_models
from tests.backup.make_release_fixture import RELEASES, recorded


@pytest.fixture(params=sorted({version("labelwright"), *(folder.name for folder in RELEASES.glob("*.*"))}))
def release(request):
    assert (RELEASES / request.param).is_dir(), "Run `python -m tests.backup.make_release_fixture`."
    return RELEASES / request.param


def assert_whole(shown, recorded):
    """A row may gain columns and more raw text, and a cell of another type may move to `flags`."""
    assert {name: list(files) for name, files in shown.items()} == {
        name: list(files) for name, files in recorded.items()
    }
    for project, files in recorded.items():
        for name, lines in files.items():
            for line, now in zip(lines, shown[project][name], strict=True):
                if line != now:
                    row = json.loads(now)
                    for column, value in json.loads(line).items():
                        assert row[column] == value or _is_kept(column, value, row), (name, column, line)


def _is_kept(column, value, row):
    if column.endswith("_raw"):
        return bool(value) and value in row[column]
    return row[column] is None and f"{column}: “{value}”" in row["flags"]


def test_its_database_migrates(release, elsewhere):
    elsewhere.home.mkdir()
    database = gzip.decompress((release / "labelwright.sqlite3.gz").read_bytes())
    (elsewhere.home / "labelwright.sqlite3").write_bytes(database)
    assert_whole(elsewhere.shown(), recorded(release))


def test_its_backup_restores(release, elsewhere):
    assert "1 account and 3 projects" in elsewhere.succeed("restore", release / "site.backup").stderr
    assert_whole(elsewhere.shown(), recorded(release))


@pytest.mark.parametrize(
    "where", ["restored to SQLite", pytest.param("on PostgreSQL", marks=pytest.mark.services)]
)
def test_its_waiting_and_half_done_jobs_finish(release, elsewhere, where, request, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(elsewhere.home))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    arguments = [release / "busy.backup"]
    if where == "on PostgreSQL":
        elsewhere.database_url = request.getfixturevalue("postgres_url")
    else:
        elsewhere.succeed("restore", arguments.pop())
    found = json.loads(elsewhere.succeed(*arguments, module="tests.backup.busy_site").stdout)
    assert found["listed"] == json.loads((release / "busy.json").read_text())
    assert_whole({name: found["shown"][name] for name in recorded(release)}, recorded(release))


@pytest.mark.filterwarnings("ignore:.*without")
@pytest.mark.parametrize("kind", ["tagger", "mapper"])
def test_its_saved_models_still_work(release, kind):
    rows = [saved_models.row_by(path) for path in release.glob(f"*.{kind}")]
    assert rows
    assert rows == [{"town": "Lima", "rent": 750}] * len(rows)


@pytest.mark.parametrize(
    "recipe", sorted(RELEASES.glob("*/recipes/*.recipe")), ids=lambda path: f"{path.parts[-3]}-{path.stem}"
)
def test_its_recipes_give_the_same_rows(recipe):
    rows = json.loads((recipe.parents[1] / "recipes.json").read_text("utf-8"))[recipe.stem]
    assert rows
    assert_whole({"": {"": decided_site.applied(recipe)}}, {"": {"": rows}})
