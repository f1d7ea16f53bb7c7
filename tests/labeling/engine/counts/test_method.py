"""The paper's two steps, against figures worked by hand and through every source."""

import pytest

from labeling.engine.affinity import affinity
from labeling.engine.counts.candidates import Pattern, SnippetCandidates, coincidence
from labeling.engine.counts.evidence import CountEvidence
from labeling.engine.evidence.factory import open_sources
from labeling.engine.evidence.options import EvidenceOptions
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.results import Snippet
from labeling.engine.sampling import Sample, sample_rows
from labeling.engine.sources import SearchFailed
from labelwright.learning.names.name import Candidate
from labelwright.progress import silent

ALBUMS = [["Miles Davis", "Kind of Blue"], ["John Coltrane", "A Love Supreme"]]
GIVEN = {"labels": [Candidate(label) for label in ("Album", "city", "ARTIST")], "only_labels": True}


class Table:
    """An engine that answers from tables. A count of None fails."""

    key, title, free = "table", "Table", False

    def __init__(self, counts=None, found=None):
        self.counts, self.found, self.asked = counts or {}, found or {}, []

    def describe(self):
        return "Pages."

    def count(self, query, progress):
        self.asked.append(query.text)
        if (count := self.counts.get(query.text, 0 if query.label else 1)) is None:
            raise SearchFailed("It broke.")
        return count

    def snippets(self, query, limit, progress):
        self.asked.append(query.text)
        return [Snippet(text) for text in self.found.get(query.text, [])[:limit]]


def columns(*values):
    return Sample([], values, 0)


def factors(texts, pattern, language="en"):
    found = coincidence([Snippet(text) for text in texts], pattern, language)
    return {label: score for label, (score, _) in found.items()}


def weigh(engine, values, labels):
    return CountEvidence(engine, values=10, kind="phrase").weigh(columns(values), 0, labels, "en", silent)


def test_the_coincidence_factor_sums_length_over_squared_distance():
    texts = [
        "Cities and towns such as Évora have walls",
        "towns, old towns such as evora",
        "A town elsewhere",
    ]
    found = factors(texts, Pattern("such as Évora", before=True, after=False))
    assert (found["town"], found["city"]) == (8 / 1 + 6 / 1, pytest.approx(8 / 9))
    assert "wall" not in found


def test_only_nouns_on_the_right_side_of_the_phrase_count():
    text = "The river Blue Lake is a beautiful reservoir, as it was"
    assert set(factors([text], Pattern("Blue Lake is", before=False, after=True))) == {"reservoir"}
    assert set(factors([text], Pattern("Blue Lake", before=True, after=True))) == {"reservoir", "river"}


def test_step_one_takes_the_best_phrase_sums_over_values_and_pools():
    engine = Table(
        found={
            "x1": ["dog x1", "bird bird x1"],
            "x1 is": ["x1 is dog"],
            "x2": ["the fox x2", "the the the the the the the the owl x2"],
            "such as x2": ["bird such as x2"],
            "x2, x1": ["the the the dog x2, x1"],
            "y": ["town y"],
        }
    )
    step = SnippetCandidates(engine, values=2, snippets=1, list_length=2)
    found = step.propose(columns(["x1", "X1!", "x2", "x3"], ["y"], ["nowhere"]), "en", silent)
    # dog: max(2, 3) + 6. bird: 4. fox: 3, but third in its column. town: 2. owl: in a second snippet.
    assert [(c.label, c.column) for c in found] == [("dog", None), ("bird", None), ("town", None)]
    assert "x2, x1" in found[0].reason
    assert engine.asked[:4] == ["x1", "such as x1", "x1 is", "x1, x2"]
    assert engine.asked[8:] == ["y", "such as y", "y is", "nowhere"]


def test_portuguese_has_its_own_phrases():
    engine = Table(found={"Recife": ["Recife"], "Recife é": ["Recife é uma cidade"]})
    step = SnippetCandidates(engine, values=10, snippets=10, list_length=10)
    assert [c.label for c in step.propose(columns(["Recife"]), "pt", silent)] == ["cidade"]
    assert "como Recife" in engine.asked


def test_step_two_gives_the_papers_example():
    labels = ["artist", "title", "album"]
    rows = {"Miles Davis": [39900, 220, 9230], "John Coltrane": [21700, 83, 493]}
    counts = {f"{label} {v}": n for v, row in rows.items() for label, n in zip(labels, row, strict=True)}
    evidence = weigh(Table(counts), list(rows), labels)
    assert evidence.weights == list(rows.values())
    assert affinity(evidence.weights) == pytest.approx([0.891, 0.004, 0.105], abs=0.001)


def test_a_failure_leaves_its_whole_row_unknown_and_an_absent_value_costs_one_query():
    engine = Table({"a x": 5, "b x": None, "y": 0, "b z": 3})
    evidence = weigh(engine, ["x", "y", "z"], ["a", "b"])
    assert (evidence.values, evidence.weights) == (["x", "z"], [[None, None], [0, 3]])
    assert evidence.notices == ["Table left values unanswered. It broke."]
    assert evidence.note == "Pages. Not found at all: “y”."
    assert "a y" not in engine.asked


def test_a_costly_source_stops_once_the_ranking_is_settled():
    values = list("stuvwxyz")
    assert len(weigh(Table({f"a {v}": 9 for v in values}), values, ["a", "b"]).values) == 3
    torn = {f"{'ab'[i % 2]} {v}": 9 for i, v in enumerate(values)}
    assert len(weigh(Table(torn), values, ["a", "b"]).values) == 8


@pytest.fixture
def name(corpus_file, mediawiki, infinigram, chat):
    def run(rows, sources, query="near", **options):
        with open_sources(
            EvidenceOptions(sources=sources, query=query, list_length=3), [corpus_file()]
        ) as opened:
            return name_columns(sample_rows(rows), opened.added_to(Options(**options)))

    return run


COUNTING = ["corpus", "mediawiki", "infinigram"]


@pytest.mark.parametrize("source", COUNTING)
def test_the_paper_alone_finds_and_assigns_names(name, source):
    result = name(ALBUMS, [source], "phrase", assignment="greedy")
    assert [column.label for column in result.columns] == ["artist", "album"]
    (evidence,) = result.columns[0].evidence
    assert not evidence.estimated
    assert evidence.phrases == ['"{label} {value}"']
    assert "artist Miles Davis" in " ".join(snippet.text for snippet in evidence.snippets)
    assert ("left" in evidence.note) == (source != "corpus")


@pytest.mark.parametrize("query", ["phrase", "near", "words"])
def test_sources_combine_and_each_shows_its_own_counts(name, query):
    result = name(ALBUMS, COUNTING, query, **GIVEN)
    assert [column.label for column in result.columns] == ["ARTIST", "Album"]
    assert len({evidence.source for evidence in result.columns[0].evidence}) == 3


def test_a_service_that_is_down_is_a_notice_and_the_rest_goes_on(name, mediawiki, chat):
    mediawiki.will_reply(status=503, times=99)
    chat.will_reply(status=404)
    result = name(ALBUMS, ["corpus", "mediawiki", "chat"], "phrase")
    assert [column.label for column in result.columns] == ["artist", "album"]
    assert "503" in " ".join(result.notices)
    assert "404" in " ".join(result.notices)
    assert {count for row in result.columns[0].evidence[1].weights for count in row} == {None}


ODD_COLUMNS = {
    "empty": (["", " "], None),
    "constant": (["Lisbon"] * 500, "city"),
    "numeric": (["1965", "3.14", "-7"], "year"),
    "very long": (["Lisbon is " + "-" * 99_000, "x" * 99_000, *(f"word {n} " * 99 for n in range(999))], ...),
    "operators": (['"Lisbon"*', '" OR "', "a AND b", "NEAR(a b)", "intitle:x -y \\", "';--", "\0"], "city"),
    "punctuation": (['"""', "***"], ...),
}


@pytest.mark.parametrize("source", [*COUNTING, "chat"])
@pytest.mark.parametrize("kind", ODD_COLUMNS)
def test_odd_columns(name, mediawiki, infinigram, source, kind):
    cells, expected = ODD_COLUMNS[kind]
    result = name([[cell] for cell in cells], [source], "phrase", labels=[Candidate("#", 0.1)])
    (column,) = result.columns
    assert not [notice for notice in result.notices if "unanswered" in notice or "proposed no" in notice]
    assert len(mediawiki.requests + infinigram.requests) < 100
    if kind == "empty":
        assert column.label is None
        assert not mediawiki.requests + infinigram.requests
    elif source == "chat":
        assert "name 1" in [each.label for each in column.candidates]
    elif expected is ...:
        assert not column.confident
    else:
        assert column.label == expected
