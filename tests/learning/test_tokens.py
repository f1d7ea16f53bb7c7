import pytest
from hypothesis import given
from hypothesis import strategies as st

from labelwright.learning.tokens import shape, tokenize, tokenize_all
from labelwright.values.text import fold

AWKWARD = st.text("aZ9 \n\r.é\u0308\u200d\ufe0f中🚗🇧\ud83d\x00", max_size=12) | st.text(max_size=12)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2br/1ba $950/mo", "2 br / 1 ba $ 950 / mo"),
        ("Citroe\u0308n C3 2011", "Citroe\u0308n C 3 2011"),
        ("23m², suíte...", "23 m² , suíte . . ."),
        ("garagemVendo 9m²Sala iPhone McCoy WCs", "garagem Vendo 9 m² Sala iPhone McCoy WCs"),
        ("两室一厅80平米", "两 室 一 厅 80 平 米"),
        ("किराया ५०००", "किराया ५०००"),
        ("👨‍👩‍👧👍🏽🇧🇷🇵🇹❤️ok", "👨‍👩‍👧 👍🏽 🇧🇷 🇵🇹 ❤️ ok"),
        ("\u0308 \ufeff\u00a0", ""),
    ],
)
def test_cuts(text, words):
    assert [token.text for token in tokenize(text)] == words.split()


def test_offsets_count_code_points():
    assert tokenize("🚗 Ford\r\nKa")[1:] == [("Ford", 2, 6), ("Ka", 8, 10)]


@given(AWKWARD)
def test_tokens_are_ordered_slices_that_miss_no_letter_or_digit(text):
    tokens = tokenize(text)
    edges = [edge for token in tokens for edge in token[1:]]
    assert edges == sorted(edges)
    assert all(token.text and token.text == text[token.start : token.end] for token in tokens)
    assert [c for token in tokens for c in token.text if c.isalnum()] == [c for c in text if c.isalnum()]


@given(st.lists(AWKWARD, max_size=4))
def test_many_at_once_agrees_with_one_at_a_time(texts):
    batch = tokenize_all(texts)
    together = zip([batch.words[i] for i in batch.word_ids], batch.starts, batch.ends, strict=True)
    assert list(together) == [token for text in texts for token in tokenize(text)]
    assert batch.lengths.tolist() == [len(tokenize(text)) for text in texts]
    assert len(set(batch.words)) == len(batch.words)


def test_line_openings():
    assert tokenize_all(["a b\r\nc d\n", "e"]).opens_line.tolist() == [True, False, True, False, True]


def test_fold_and_shape():
    assert [fold(w) for w in ("Suíte", "SUI\u0301TE", "m²", "´")] == ["suite", "suite", "m2", "´"]
    assert [shape(w) for w in ("Citroe\u0308n", "BMW", "2009", "$")] == ["Xx", "X", "9", "$"]


def test_entities_and_invisible_marks_are_no_part_of_a_word():
    text = "caf&eacute;&nbsp;&#163;450 \u200e-5\u200f flat\xadshare R&D"
    found = tokenize_all([text])
    assert [found.words[word] for word in found.word_ids] == [
        "café",
        "£",
        "450",
        "-",
        "5",
        "flatshare",
        "R",
        "&",
        "D",
    ]
    assert [token.text for token in tokenize(text)][:5] == ["caf&eacute;", "&#163;", "450", "-", "5"]


def test_words_are_told_apart_even_where_their_hashes_share_a_slot():
    words = [a + b + c for a in "abcdefgh" for b in "ijklmnop" for c in "qrstuvwx"]
    tokens = tokenize_all([" ".join(words), " ".join(reversed(words))])
    assert tokens.words == words
    assert tokens.word_ids.tolist() == [*range(512), *reversed(range(512))]
