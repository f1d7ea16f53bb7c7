"""What the random fields and the layouts see of an element, and what sets the paper's models apart."""

import numpy as np
import pytest

from extraction.engine.crf import skips
from extraction.engine.crf.features import Featuriser
from extraction.engine.crf.templates import feature_names, parse_templates
from extraction.engine.layouts.layout import learn_layout
from extraction.engine.layouts.signatures import TRAITS, signatures
from extraction.engine.mapping.mapper import train
from extraction.engine.sampling import spread
from labelwright.files.records import Element, Record
from labelwright.files.schemas import Column
from labelwright.learning.chain import Chains, Transitions


def record(*texts, labels=None, paths=None):
    labels, paths = labels or [None] * len(texts), paths or [""] * len(texts)
    return Record("s", tuple(map(Element, texts, labels, paths)))


@pytest.mark.parametrize(
    ("template", "value", "features"),
    [
        ("shape", "Our Price: $8.99", ["Xx Xx: $9.9"]),
        ("word-shapes", "Our Price: $8.99", ["Xx", "Xx:", "$9.9"]),
        ("words", "Our $8", ["our", "$", "8"]),
        ("first-word", "Our Best Price", ["our"]),
        ("last-word", "Our Best Price", ["price"]),
        ("prefix 2", "Price", ["pr"]),
        ("suffix 2", "Price", ["ce"]),
        ("length", "12345678", ["4"]),
        ("word-count", "a b c", ["3"]),
        ("digit-count", "a1b22", ["3"]),
        ("mix", "12Ab", ["92", "X1", "x1"]),
        ("kind", "$5", ["money"]),
        ("tag", "div/p/b", ["b"]),
        ("path", "div/p/b", ["div/p/b"]),
        ("key-words", "listPrice", ["list", "price"]),
    ],
)
def test_templates(template, value, features):
    assert [name.partition("=")[2] for name in feature_names(parse_templates(template), value)] == features


def test_an_offset_reads_the_neighbour_within_the_record():
    featuriser = Featuriser(parse_templates("-1 words\n+1 words"))
    matrix, _chains = featuriser.records([record("a", "b"), record("c")])
    names = np.array(list(featuriser.vocabulary.numbers))
    assert [names[row > 0].tolist() for row in matrix.toarray()] == [["1 words =b"], ["-1 words =a"], []]


def labels_by(model, labelled, records, rows=()):
    columns, templates = [Column("a"), Column("b")], parse_templates("words")
    return train(columns, rows, labelled, model, templates=templates).label_singly(records)


@pytest.mark.parametrize(("model", "learns"), [("maxent", False), ("skip-chain", True), ("mixed", True)])
def test_only_a_chain_learns_the_order_of_elements(model, learns):
    labelled = [record("x", "x", labels="ab")] * 5
    assert (labels_by(model, labelled, labelled[:1]) == [["a", "b"]]) == learns


@pytest.mark.parametrize("model", ["skip-chain", "mixed"])
def test_skip_edges_carry_a_label_past_clutter(model):
    labelled = [record(label, "-", "x", labels=[label, None, label]) for label in "ab"] * 10
    assert labels_by(model, labelled, labelled[:2]) == [["a", None, "a"], ["b", None, "b"]]


def test_the_targets_cells_say_nothing_against_clutter():
    rows = [[f"a{n}", f"b{n}"] for n in range(200)]
    labelled = [record("a1", "buy", "now", "here", labels=["a", None, None, None])]
    assert labels_by("maxent", labelled, [record("unseen")], rows) == [[None]]


def test_the_scores_of_opening_and_closing_reach_the_sampler():
    edges = Transitions(np.array([1.0]), np.zeros((1, 1)), np.array([10.0]))
    assert skips.with_ends(np.zeros((4, 1)), Chains([3, 1]), edges)[:, 0].tolist() == [1, 0, 10, 11]


def differing(first, second):
    codes = signatures([first, second])
    return set(np.flatnonzero(codes[0] != codes[1]).tolist())


def test_a_signature_ignores_which_digits_and_which_place_in_a_list():
    assert not differing(Element("Room 12", path="ul/li[1]"), Element("Room 97", path="ul/li[2]"))
    assert differing(Element("Room 12", path="ul/li"), Element("Room 12", path="p")) == {0}


def test_every_trait_of_a_signature_tells_something():
    assert differing(Element("Emma", path="a"), Element("$12.50 for all three", path="b")) == {*range(TRAITS)}


def test_paths_alone_keep_fields_apart_when_one_is_missing():
    records = [record("x", "x", "x", paths="abc")] * 10 + [record("x", "x", paths="ac")] * 5
    full, *_, short = learn_layout(records).assign(records)
    assert (len(set(full)), short) == (3, full[::2])


def test_a_field_that_is_written_in_two_ways_is_one_slot():
    values = ["$12.50", "Ask the seller for it"]
    records = [record("Emma", values[n % 2], "Buy now", paths="abc") for n in range(40)]
    assert len(learn_layout(records).slots) == 3


def test_a_sample_is_in_order_repeatable_and_in_step_with_nothing():
    sample = spread(range(1000), 100)
    assert sample == sorted(sample) == spread(range(1000), 100)
    assert (sample[-1] > 900, 30 < sum(n % 2 for n in sample) < 70) == (True, True)
