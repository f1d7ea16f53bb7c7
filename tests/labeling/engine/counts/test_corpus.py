import gzip
import io
import json
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from labeling.engine.affinity import laa
from labeling.engine.counts.corpus import Corpus
from labeling.engine.counts.documents import read_passages
from labeling.engine.counts.indexing import CorpusFile, build_index
from labeling.engine.counts.search import Query, searchable
from labeling.engine.evidence.factory import open_sources
from labeling.engine.evidence.options import EvidenceOptions
from labeling.engine.sampling import sample_rows
from labelwright.files.errors import UnreadableFile
from labelwright.progress import silent

SENTENCES = ["The maker Citroën sold cars.", "The town Évora is old."]
JSONL = "".join(json.dumps({"id": 7, "text": sentence}) + "\n" for sentence in SENTENCES)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def texts(content, name="file"):
    data = content.encode() if isinstance(content, str) else content
    return [passage.text for passage in read_passages(io.BytesIO(data), name, lambda warning: None)]


def cancel(step, done=0, total=0):
    if step.startswith(("Indexing", "Waiting")):
        raise InterruptedError(step)


SAVED = {
    "lines": "\n".join(SENTENCES),
    "wrapped": "The maker\r\nCitroën sold cars.\r\n\r\nThe town\r\nÉvora is old.",
    "utf-16": "\n".join(SENTENCES).encode("utf-16"),
    "windows": "\n".join(SENTENCES).encode("cp1252"),
    "jsonl": JSONL,
    "json": json.dumps(SENTENCES, indent=2),
    "gzip": gzip.compress(JSONL.encode(), mtime=0),
    "html": "<!DOCTYPE html><script>no()</script><p>The maker <b>Cit</b>ro&euml;n\n sold cars.<p>The town<br>"
    "Évora is old.",
    "zip": zipped({"a/1.txt": SENTENCES[0], "a/2.htm": f"<i>{SENTENCES[1]}</i>", "__MACOSX/x": "no"}),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_passages(way):
    assert texts(SAVED[way]) == SENTENCES


def test_a_label_stays_next_to_its_value_in_pages_and_records():
    assert texts("<table><tr><th>Artist</th><td>Miles Davis</td></table>") == ["Artist Miles Davis"]
    assert texts('{"mainArtist": ["Miles Davis"], "year": 1959}') == ["main artist: Miles Davis; year: 1959"]


@given(st.lists(st.sampled_from(["word ", "end. ", "\n", "x" * 700, "many words " * 90]), max_size=30))
def test_passages_are_bounded_and_lose_nothing(pieces):
    text = "Start " + "".join(pieces)
    passages = texts(text)
    assert max(map(len, passages)) <= 2000
    assert "".join("".join(passages).split()) == "".join(text.split())


def test_the_three_kinds_of_query(corpus_file):
    lines = [
        "The artist Évora.",
        "Evora, of fine old ARTISTS.",
        "An artist " + "and so on " * 3 + "Évora.",
        "No.",
    ]
    corpus = Corpus(build_index([corpus_file("\n".join(lines))]))
    counts = [corpus.count(Query("Évora", "artist", kind), silent) for kind in ("phrase", "near", "words")]
    assert counts == [1, 2, 3]


def test_snippets_say_where_they_are_from(corpus_file):
    page = "<html><title>Cars</title><p>" + "Before this. " * 30 + "The maker Citroën. " + "After it. " * 30
    (snippet,) = Corpus(build_index([corpus_file(page)])).snippets(Query("Citroen"), 5, silent)
    assert "maker Citroën" in snippet.text
    assert len(snippet.text) < 250
    assert snippet.place == "Cars"


@given(st.lists(st.sampled_from(['"', "*", " OR ", " NOT ", "NEAR(", "^", ":", "-", "\0", "\ud800", " "])))
def test_no_value_acts_as_an_operator(corpus_file, noise):
    corpus = Corpus(build_index([corpus_file()]))
    value = searchable(f"Lisbon {''.join(noise)} Coltrane")
    found = [corpus.count(Query(value, "city", kind), silent) for kind in ("phrase", "near", "words")]
    assert found == [0, 0, 0] or "Coltrane" not in value


def test_what_is_left_out_is_told_even_from_the_cache(corpus_file):
    files = [corpus_file(zipped({"a.jsonl": JSONL + "{broken\n", "b.pdf": "%PDF-1.7"}), "all.zip")]
    index = build_index(files)
    assert index.passages == 2
    assert index.warnings[0].startswith("all.zip/a.jsonl, line 3: Not valid JSON")
    assert index.warnings[1].startswith("all.zip/b.pdf: The file looks like a PDF")
    assert build_index(files) == index


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "bad: The file is empty"),
        (b"%PDF-1.7", "bad: .* PDF"),
        (SAVED["gzip"][:-9], "bad: .* cut short"),
        (zipped({"[Content_Types].xml": "<Types/>"}), "bad: .* Office document"),
        (b"<html><script>x</script>", "hold no text"),
    ],
    ids=["empty", "pdf", "gzip", "office", "no text"],
)
def test_an_unreadable_file_is_named_and_leaves_no_index(corpus_file, home, content, message):
    with pytest.raises(UnreadableFile, match=message):
        build_index([corpus_file(content, "bad")])
    assert not [path for path in home.glob("indexes/*") if path.suffix != ".lock"]


def test_the_index_is_keyed_by_content(corpus_file):
    one, two = corpus_file("One.", "a"), corpus_file("Two.", "b")
    index = build_index([one, two])
    assert build_index([two, one, two], cancel) == index
    assert build_index([one, corpus_file("Three.", "b")]).path != index.path


def test_a_known_digest_spares_opening_the_file(corpus_file):
    file = replace(corpus_file(), sha256="ab" * 32)
    assert build_index([file]) == build_index([replace(file, open=None)])


def test_a_cancelled_build_leaves_nothing(corpus_file, home):
    with pytest.raises(InterruptedError, match="Indexing jazz"):
        build_index([corpus_file()], cancel)
    assert [path.suffix for path in home.glob("indexes/*")] in ([], [".lock"])
    assert build_index([corpus_file()]).passages == 7


@pytest.mark.parametrize("keep", [0, 100, 9000])
def test_a_damaged_index_is_rebuilt(corpus_file, keep):
    os.truncate(build_index([corpus_file()]).path, keep)
    assert Corpus(build_index([corpus_file()])).count(Query("Lisbon"), silent) == 1


def test_workers_build_it_once_and_can_stop_waiting(corpus_file):
    steps = []
    with ThreadPoolExecutor(4) as pool:
        builds = [pool.submit(build_index, [corpus_file()], lambda s, *_: steps.append(s)) for _ in range(4)]
    (path,) = {build.result().path for build in builds}
    assert steps.count("Indexing jazz.txt") == 1
    with FileLock(path.with_suffix(".lock")), ThreadPoolExecutor(1) as pool:
        assert "Waiting" in str(pool.submit(build_index, [corpus_file()], cancel).exception())


def test_indexes_go_when_long_unused(corpus_file):
    old, kept = (build_index([corpus_file(text)]).path for text in ("One.", "Two."))
    os.utime(old, (0, 0))
    build_index([corpus_file()])
    assert [old.exists(), kept.exists()] == [False, True]


@pytest.mark.parametrize("kind", ["near", "words"])
def test_a_value_is_not_near_itself_and_is_no_name_for_its_column(kind):
    text = b"A comedy.\n\nThe genre comedy.\n\nComedy and drama.\n\nThe genre drama.\n\nA space opera."
    files = [CorpusFile("films.txt", lambda: io.BytesIO(text))]
    with open_sources(EvidenceOptions(sources=["corpus"], query=kind), files) as sources:
        sample = sample_rows([["Comedy"], ["Drama"], ["Space opera"]])
        found = sources.evidence[0].weigh(sample, 0, ["comedy", "opera", "genre"], "en", silent)
    assert laa(found) == {"comedy": 0, "opera": 0, "genre": 1}
