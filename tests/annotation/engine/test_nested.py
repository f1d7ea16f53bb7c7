"""The paper's formulas, worked out on paper for three ads, and the decoder against brute force."""

from itertools import product

import numpy as np
import pytest

from annotation.engine.models.batches import Batch
from annotation.engine.models.nested import END, START, M, N, NestedHmm, W
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import Texts

EXTRA, TYPE, BEDS, EDGE = 0, 1, 2, -1


@pytest.fixture(scope="module")
def model(marked):
    ads = [
        "[casa|type] [2|beds] [qtos|beds:meta] linda",
        "[casa|type] [3|beds] [qtos|beds:meta]",
        "[apto|type] linda casa [2|beds]",
    ]
    return NestedHmm.train(LabelledTexts([marked(ad) for ad in ads]))


def test_transitions_are_shares_of_counts(model):
    assert model.inner[BEDS, START].tolist() == [0, 1, 0, 0]
    assert model.inner[BEDS, N].tolist() == pytest.approx([2 / 3, 0, 0, 1 / 3])
    assert model.inner[EXTRA, W].tolist() == pytest.approx([0, 0, 1 / 3, 2 / 3])
    assert model.outer[TYPE, [EXTRA, BEDS]].tolist() == pytest.approx([1 / 3, 2 / 3])
    assert model.outer[EDGE, TYPE] == 1


def test_emissions(model):
    # Of the three "casa", type emits two, its commonest word, and EXTRA one, beside two "linda".
    assert model.emissions[model.words["casa"], TYPE, W] == pytest.approx(2 / 3 * 2 / 2)
    assert model.emissions[model.words["casa"], EXTRA, W] == pytest.approx(1 / 3 * 1 / 2)


def test_end_emits_the_next_attributes_first_token(model):
    # "2" is emitted four times: twice by beds' N, and by the ENDs of type and of EXTRA.
    assert model.emissions[model.words["2"], TYPE, END] == pytest.approx(1 / 4 * 1 / 1)
    assert model.emissions[model.words["2"], BEDS, N] == pytest.approx(2 / 4 * 2 / 2)


def test_unknown_tokens(model):
    # The busiest states emit three tokens; beds' M emits two.
    assert model.emissions[-1, TYPE, W] == pytest.approx(1 / 1000)
    assert model.emissions[-1, BEDS, M] == model.emissions[model.words["casa"], BEDS, M] == 1 / 2000


def test_unseen_outer_transitions(model):
    # EXTRA and beds have two predecessors each, the most; type has one.
    assert model.outer[EDGE, BEDS] == pytest.approx(1 / 100)
    assert model.outer[BEDS, TYPE] == pytest.approx(1 / 200)


def nested_score(model, words, reading):
    """Follows the two levels literally. A reading has (attribute, inner state, ends here) for each word."""
    rows = [model.emissions[model.words.get(word, -1)] for word in words]
    score, outer, inner = 1.0, EDGE, START
    for t, (attribute, state, ends) in enumerate(reading):
        if state == (W if words[t].isdigit() else N) or (inner != START and attribute != outer):
            return 0
        score *= model.outer[outer, attribute] if inner == START else 1
        score *= model.inner[attribute, inner, state] * rows[t][attribute, state]
        if ends:
            score *= model.inner[attribute, state, END] * (
                rows[t + 1][attribute, END] if rows[t + 1 :] else 1
            )
        outer, inner = attribute, START if ends else state
    return score * model.outer[outer, EDGE] if inner == START else 0


@pytest.mark.parametrize("text", ["casa 4 qtos", "linda nova 2", "3 qtos apto", "qtos casa", "7"])
def test_decoder_against_brute_force(model, text):
    words, texts = text.split(), Texts([text])
    steps = list(product(range(3), (M, N, W), (False, True)))
    scores = {reading: nested_score(model, words, reading) for reading in product(steps, repeat=len(words))}
    verdict = model.decoder(texts)(Batch.whole(texts))
    best = max(scores, key=scores.get)
    assert verdict.label_ids.tolist() == [model.label_ids[attribute, state] for attribute, state, _ in best]
    first = np.bincount([model.label_ids[reading[0][:2]] for reading in scores], list(scores.values()))
    np.testing.assert_allclose(verdict.probabilities[0], first / first.sum(), atol=1e-9)
