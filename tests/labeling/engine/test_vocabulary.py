import io

import pytest

from labeling.engine.label_lists import read_labels
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.sampling import sample_rows
from labelwright.errors import LabelwrightError
from labelwright.learning.names import vocabulary
from labelwright.learning.names.name import Candidate, understand

BUILT_IN = vocabulary.load()


def test_every_built_in_name_has_kinds_and_portuguese():
    assert [
        name for name, kinds in BUILT_IN.kinds.items() if not (kinds and BUILT_IN.label(name, "pt"))
    ] == []


def test_the_portuguese_follows_the_kind():
    assert BUILT_IN.label("length", "pt", {"duration"}) == "duração"
    assert BUILT_IN.label("length", "pt", {"length"}) == "comprimento"


@pytest.mark.parametrize(
    ("label", "language", "head", "kind"),
    [
        ("listPrice", "en", "price", "money"),
        ("DATE_OF_ISSUE", "en", "date", "date"),
        ("Weight (kg)", "en", "weight", "mass"),
        ("preço de lista", "pt", "price", "money"),
        ("endereco", "en", "address", "address"),
    ],
)
def test_a_label_is_understood_by_its_head_word(label, language, head, kind):
    name = understand(Candidate(label), BUILT_IN, language)
    assert name.label == label
    assert head in name.words[-1]
    assert kind in name.kinds


def test_a_users_file_adds_names(tmp_path, monkeypatch):
    path = tmp_path / "ours.toml"
    path.write_text(
        '[attributes.email]\n"Reply-To" = "responder a"\n[subjects]\nletter = "Reply-To, stamp"\n'
    )
    monkeypatch.setenv("LABELWRIGHT_VOCABULARY", str(path))
    sample = sample_rows([["a@example.com"]])
    for language, label in (("en", "Reply-To"), ("pt", "responder a")):
        result = name_columns(sample, Options(model="none", language=language))
        assert label in [candidate.label for candidate in result.columns[0].candidates]
    assert vocabulary.load([path]).subjects["letter"] == ["letter", "reply-to", "stamp"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("= =", "not TOML"),
        pytest.param("a = " + "[" * 5000, "not TOML", id="deep"),
        ("[other]", "'other'"),
        ("[attributes.smell]\na = ''", "'smell' is not one of"),
        ("[subjects]\na = 1", "must be a section"),
        (None, "No such file"),
    ],
)
def test_a_bad_vocabulary_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "bad.toml").write_text(content)
    with pytest.raises(LabelwrightError, match=rf"bad\.toml.*{cause}"):
        vocabulary.load([tmp_path / "bad.toml"])


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "Price, net\r\n\r\n city \t2.5\r\n", [("Price, net", 1), ("city", 2.5)]),
        ("a.csv", "price\ncity\n", [("price", 1), ("city", 1)]),
        ("a.csv", "price,city\n1,Lima\n", [("price", 1), ("city", 1)]),
        ("a.txt", "CREATE TABLE t (price INT, city TEXT);", [("price", 1), ("city", 1)]),
    ],
)
def test_label_lists(name, content, expected):
    assert [(c.label, c.weight) for c in read_labels(io.BytesIO(content.encode()), name)] == expected


@pytest.mark.parametrize("content", [b"", b" \n", b"a\t0\n", b"a\tnan\n", b"x" * 999])
def test_bad_label_lists(content):
    with pytest.raises(LabelwrightError):
        read_labels(io.BytesIO(content), "a.txt")


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("# Exported today\nname,price\nCot,5\nBed,9\n", ["name", "price"]),
        ('"town, county"\nname\nprice\n', ["town, county", "name", "price"]),
    ],
)
def test_a_csv_of_labels_is_told_by_more_than_its_first_line(content, labels):
    assert [c.label for c in read_labels(io.BytesIO(content.encode()), "labels.csv")] == labels
