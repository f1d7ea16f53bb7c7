import json
import random
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from annotation.command import command
from annotation.engine.quality import agreement
from annotation.engine.quality.report import report
from annotation.engine.tagger import train
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import MODELS, Example, learnt_from
from annotation.notebook import train_tagger
from labelwright.errors import LabelwrightError
from labelwright.files.ads.types import Span
from labelwright.learning.chain import Chains, Transitions
from labelwright.learning.crf import chain_loss, partial_chain_loss


def flats(count):
    chance, ads = random.Random(0), []
    for _ in range(count):
        town, rent = chance.choice(["Leeds", "York", "Hull", "Bath"]), chance.randrange(500, 999)
        at = 8 + len(town)
        spans = [Span(8, at, "town"), Span(at + 2, at + 6, "rent", True), Span(at + 7, at + 10, "rent")]
        ads.append(Example(f"Flat in {town}, rent {rent}, {chance.choice(['quiet', 'sunny', 'new'])}", spans))
    return ads


def without(ad, name):
    return Example(
        ad.text, [span for span in ad.spans if span.attribute != name], unchecked=frozenset([name])
    )


ADS = flats(50)
LATE = [*(without(ad, "rent") for ad in ADS[:35]), *ADS[35:40]]
CORPUS = Corpus([ad.text for ad in ADS])


def as_items(ads):
    return [
        {
            "text": ad.text,
            "label": [[*span[:2], span.label] for span in ad.spans],
            "unchecked": list(ad.unchecked),
        }
        for ad in ads
    ]


@pytest.mark.parametrize("hurried", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_older_ads_do_not_teach_that_a_late_attribute_is_absent(model, hurried):
    found = train(LATE, CORPUS, model, hurried=hurried).predict([ad.text for ad in ADS[40:]])
    assert [each.spans for each in found] == [ad.spans for ad in ADS[40:]]


def test_without_the_mark_they_do():
    found = train([replace(ad, unchecked=frozenset()) for ad in LATE], CORPUS).predict([ADS[45].text])
    assert found[0].spans == ADS[45].spans[:1]


def test_an_attribute_that_was_only_tagged_across_ads_is_learnt_and_does_not_spread():
    partial = [Example(ad.text, ad.spans[1:], unchecked=frozenset(["town", "rent"])) for ad in ADS[35:40]]
    found = train(LATE[:35] + partial, CORPUS).predict([ad.text for ad in ADS[40:]])
    assert [each.spans for each in found] == [ad.spans for ad in ADS[40:]]


def test_a_phrase_that_was_tagged_in_many_ads_is_learnt_from_a_few():
    partial = [Example(ad.text, ad.spans[1:2], unchecked=frozenset(["town", "rent"])) for ad in ADS]
    assert learnt_from(LATE + partial) == LATE + partial[:3]


def test_the_partial_loss_of_one_path_is_the_plain_loss():
    chance, chains = np.random.default_rng(0), Chains([3, 4])
    scores, labels = chance.normal(size=(7, 3)), chance.integers(3, size=7)
    transitions = Transitions(chance.normal(size=3), chance.normal(size=(3, 3)), chance.normal(size=3))
    plain = chain_loss(scores, chains, transitions, labels)
    partial = partial_chain_loss(scores, chains, transitions, np.where(np.eye(3)[labels], 0, -1000))
    assert partial[0] == pytest.approx(plain[0])
    assert partial[1] == pytest.approx(plain[1])
    for name in ("start", "step", "end"):
        assert getattr(partial[2], name) == pytest.approx(getattr(plain[2], name))


def test_quality_counts_an_attribute_only_where_it_was_looked_for():
    found = report(LATE, CORPUS, "hmm")
    rent = next(each for each in found["attributes"] if each["name"] == "rent")
    assert (rent["checked"], rent["f1"], rent["ads_to_tell"]) == (5, 1, 5)
    assert (found["estimate"]["f1"]["value"], found["suspects"]) == (1, [])


def test_agreement_counts_what_both_looked_for():
    found = agreement.measure({ad.text: {"a": ad, "b": without(ad, "rent")} for ad in ADS[:5]})
    assert (found["f1"], found["alpha"], [each["name"] for each in found["attributes"]]) == (1, 1, ["town"])


def test_the_command_fills_in_the_table_but_passes_no_guess_off_as_a_persons(tmp_path):
    path = tmp_path / "ads.jsonl"
    path.write_text("".join(json.dumps(item) + "\n" for item in as_items(LATE)))
    run = [str(path), "--train", str(path), "--model", "hmm"]
    header, first, *_rest = CliRunner().invoke(command, run).stdout.splitlines()
    assert header.endswith("unchecked,flags")
    assert first.split(",")[1] == ADS[0].text[slice(*ADS[0].spans[2][:2])]
    assert first.endswith(",rent,")
    line = json.loads(CliRunner().invoke(command, [*run, "--format", "jsonl"]).stdout.splitlines()[0])
    assert (line["label"], line["unchecked"]) == (as_items(LATE)[0]["label"], ["rent"])


def test_the_notebook_reads_it():
    assert (
        train_tagger(as_items(LATE), model="hmm").tag(["Flat in York, rent 640, new"])[0]["row"]["rent"]
        == 640
    )
    with pytest.raises(LabelwrightError, match="not a list of attributes"):
        train_tagger([as_items(LATE)[0] | {"unchecked": "rent"}])
