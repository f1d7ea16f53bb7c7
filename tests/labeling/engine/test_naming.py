import json
import subprocess
import sys
from dataclasses import asdict

import pytest

from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.results import Evidence
from labeling.engine.sampling import sample_rows
from labeling.notebook import label_rows
from labelwright.errors import LabelwrightError
from labelwright.learning.language_model import model as language_model
from labelwright.learning.names.name import Candidate

NATIONS = [
    ["Brazil", "Brasília", "1822", "https://example.org/br"],
    ["France", "Paris", "1789", "https://example.org/fr"],
    ["Japan", "Tokyo", "1947", "https://example.org/jp"],
    ["Peru", "Lima", "1821", "https://example.org/pe"],
]
AWKWARD = [
    ["", "same", str(n * 37), "long " * 999, f'"<|endoftext|>" OR {{x}}%s \ud800{n}', "_"] for n in range(3)
]
SMALL = "smollm2-135m"


def labels_of(result):
    return [column.label for column in result.columns]


class Counts:
    """The paper's counts for its worked example."""

    COUNTS = {"Miles Davis": [39900, 220, 9230], "Kind of Blue": [7, 117, 17900]}

    def propose(self, sample, language, progress):
        return [Candidate(label, origin="test") for label in ("artist", "title", "album")]

    def weigh(self, sample, column, labels, language, progress):
        values = sample.values[column]
        return Evidence("counts", values, labels, [self.COUNTS[v] for v in values], notices=["slow today"])


class Broken:
    calls = 0

    def weigh(self, *_):
        self.calls += 1
        raise LabelwrightError("The service is down.")

    propose = weigh


def test_without_the_model_it_falls_back_and_says_how_to_fix_that():
    result = name_columns(sample_rows(NATIONS))
    assert labels_of(result) in [["country", "city", "year", address] for address in ("url", "website")]
    assert result.model == ""
    (notice,) = result.notices
    assert "WordNet" in notice
    assert "huggingface.co" in notice


def test_the_paper_alone_uses_only_its_sources():
    sources = {"candidate_sources": [Counts()], "evidence_sources": [Counts()]}
    options = Options(model="none", assignment="greedy", **sources)
    result = name_columns(sample_rows([["Miles Davis", "Kind of Blue"]]), options)
    assert labels_of(result) == ["artist", "album"]
    assert result.columns[0].candidates[0].laa == pytest.approx(39900 / 49350, abs=1e-5)
    assert [each.source for each in result.columns[0].evidence] == ["counts"]
    assert result.notices == ["slow today"]


def test_a_failing_source_becomes_a_notice_and_is_not_asked_again():
    broken = Broken()
    options = Options(candidate_sources=[Broken()], evidence_sources=[broken])
    result = name_columns(sample_rows(NATIONS), options)
    assert (result.notices[0], broken.calls) == ("The service is down.", 1)
    assert labels_of(result)[0] == "country"


def test_no_candidates_or_no_evidence_is_weak():
    for labels in ([], [Candidate("anything")]):
        options = Options(model="none", labels=labels, evidence_sources=[Broken()])
        (column,) = name_columns(sample_rows([["a"]]), options).columns
        assert (column.label, column.weak) == ("anything" if labels else None, True)


def test_a_decided_name_is_kept_and_not_given_twice():
    heard = []
    options = Options(model="none", fixed={0: "URL"})
    result = name_columns(sample_rows(NATIONS), options, on_column=lambda column, _: heard.append(column))
    assert labels_of(result)[0] == "URL"
    assert labels_of(result)[3] in ("website", "link")
    assert sorted(column.index for column in heard) == [0, 1, 2, 3]


def test_results_are_strict_json():
    for column in name_columns(sample_rows(NATIONS), Options(model="none")).columns:
        stored = json.dumps(asdict(column), allow_nan=False)
        assert json.loads(stored)["index"] == column.index


def test_a_cancelled_job_stops_it():
    def cancelled(*_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        name_columns(sample_rows(NATIONS), Options(model="none"), cancelled)


def test_portuguese_tables_get_portuguese_names():
    rows = [["Japão", "R$ 4,50", "04/03/2021"], ["Alemanha", "R$ 8,00", "05/03/2021"]]
    result = name_columns(sample_rows(rows), Options(model="none"))
    assert (result.language, labels_of(result)) == ("pt", ["país", "preço", "data"])


@pytest.mark.parametrize("model", ["none", pytest.param(SMALL, marks=pytest.mark.model)])
def test_awkward_columns(model):
    if model != "none":
        language_model.load(model)
    empty, *others = name_columns(sample_rows(AWKWARD), Options(model=model)).columns
    assert (empty.label, empty.candidates) == (None, ())
    assert all(column.label == column.candidates[0].label for column in others)
    assert not any(column.confident for column in others)


def test_a_wide_table_is_named_in_blocks():
    result = name_columns(sample_rows([row * 5 for row in NATIONS]), Options(model="none"))
    assert [column.index for column in result.columns if column.label] == list(range(20))


@pytest.mark.model
def test_the_model_names_a_table_and_shows_why():
    language_model.load(SMALL)
    rows = [
        ["The Tempest", "William Shakespeare", "1611"],
        ["The Seagull", "Anton Chekhov", "1896"],
        ["A Doll's House", "Henrik Ibsen", "1879"],
    ]
    result = name_columns(sample_rows(rows), Options(model=SMALL))
    assert labels_of(result)[0] in ("title", "play", "name")
    assert labels_of(result)[1] in ("author", "playwright", "writer")
    assert result.model == "SmolLM2-135M"
    why = result.columns[1].evidence[0]
    assert why.estimated
    assert "Ibsen" in why.phrases[0]
    assert labels_of(result)[1] in why.labels


@pytest.mark.model
def test_the_model_chooses_a_class_for_a_lone_column():
    language_model.load(SMALL)
    table = label_rows([["Danube"], ["Nile"], ["Yangtze"]], labels=["Lake", "River", "City"], model=SMALL)
    assert table["columns"][0]["label"] == "River"


def test_the_notebook_takes_any_cells_and_weighted_labels():
    rows = [[1959, None], [1961.0, float("nan")]]
    table = label_rows(rows, labels={"Opened": 1, "Founded": 30, "Email": 1}, model="none")
    assert table["columns"][0]["label"] == "Founded"
    assert "evidence" not in table["columns"][0]


def test_the_notebook_gives_no_name_to_a_column_of_nan():
    table = label_rows([[1959, float("nan")], [1961, float("nan")]], model="none")
    assert table["columns"][1]["label"] is None


@pytest.mark.parametrize(
    "call", [{"rows": ["ab"]}, {"labels": "year"}, {"labels": []}, {"labels": {"a": 0}}, {"language": "xx"}]
)
def test_the_notebook_refuses_mistakes(call):
    with pytest.raises(LabelwrightError):
        label_rows(**{"rows": [["a"]], **call})


def test_what_the_web_process_imports_is_light():
    light = ", ".join(
        f"labeling.engine.{name}" for name in ("results", "sampling", "fingerprints", "options")
    )
    code = f"import sys, {light}, labeling.notebook; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"django", "nltk", "scipy", "tokenizers", "labelwright.learning.language_model.network"} & {
        *loaded.split()
    }
