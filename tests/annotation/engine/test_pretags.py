from collections import Counter
from decimal import Decimal

import pytest

from annotation.engine.picking import Outlook, pick
from annotation.engine.quality.cross_validation import Comparison, cross_validate
from annotation.engine.quality.report import estimate
from annotation.engine.quality.suspects import suspects
from annotation.engine.rows.attributes import AttributeRules, Conventions
from annotation.engine.rows.maker import RowMaker
from annotation.engine.tagger import Tagger, train
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import MODELS, Example
from labelwright.files.ads.types import Span, flattened
from labelwright.progress import silent
from labelwright.values.flags import Cause
from tests.annotation.engine.test_unchecked import ADS, CORPUS


def maker_of(*rules):
    return RowMaker({each.name: each for each in rules}, Conventions(decimal="."))


def tags(text, *rules, tagger=None, fields=None, for_review=True):
    (found,) = (tagger or Tagger.untrained()).predict(
        [text], readers=maker_of(*rules).readers, fields=[fields or {}], for_review=for_review
    )
    return [f"{text[span.start : span.end]}={span.label}" for span in found.spans]


def test_lists_pretag_whatever_the_case_and_accents_and_the_longest_wins():
    district = AttributeRules("district", values=("Águas Claras", "Águas", "Sul"))
    assert tags("AGUAS  claras, Sul. Sulco", district) == ["AGUAS  claras=district", "Sul=district"]


def test_a_metadata_word_brings_its_number():
    beds, rent = (
        AttributeRules("beds", "integer", words=("bed",)),
        AttributeRules("rent", "number", words=("rent",)),
    )
    assert tags("No 7, 2 bed 3 Rent: $1,250", beds, rent) == [
        "2=beds",
        "bed=beds:meta",
        "Rent=rent:meta",
        "1,250=rent",
    ]


def test_a_phrase_on_two_lists_is_not_guessed():
    assert (
        tags("Ford", AttributeRules("make", values=("Ford",)), AttributeRules("town", values=("ford",))) == []
    )


def test_rules_alone_pretag_only_what_a_person_will_check():
    rules = [
        AttributeRules("fuel", allowed=("diesel",)),
        AttributeRules("mileage", "number", unit="km"),
        AttributeRules("phone", pattern=r"\d{3}-\d{4}"),
        AttributeRules("year", "year"),
    ]
    text = "2011 Diesel, 4 doors, 90,000 km. Call 555-0123."
    assert tags(text, *rules) == ["2011=year", "Diesel=fuel", "90,000=mileage", "555-0123=phone"]
    assert tags(text, *rules, for_review=False) == []


@pytest.mark.parametrize("model", ["combined", "hmm"])
def test_a_list_is_evidence_for_a_model_and_a_rejected_word_is_left_out(model):
    tagger, text = train(ADS[:20], CORPUS, model), "Flat in York, rent 700, Newcastle"
    assert tags(text, tagger=tagger) == ["York=town", "rent=rent:meta", "700=rent"]
    rules = AttributeRules("town", values=("Newcastle",)), AttributeRules("rent", rejected_words=("Rent",))
    assert tags(text, *rules, tagger=tagger) == ["York=town", "700=rent", "Newcastle=town"]
    # People have left this one untagged in every ad.
    assert "Flat=town" not in tags(text, AttributeRules("town", values=("flat",)), tagger=tagger)


def test_a_tied_field_pretags_its_value_unless_that_could_be_several_places():
    rules = (
        AttributeRules("price", "number", field="meta.price"),
        AttributeRules("beds", "number", field="beds"),
    )
    fields = flattened({"meta": {"price": 1250}, "beds": "2"})
    assert tags("2 bed 2 bath $1,250", *rules, fields=fields) == ["1,250=price"]


def test_a_tied_field_fills_an_empty_cell_and_flags_a_disagreement():
    maker = RowMaker({"price": AttributeRules("price", "number", field="p")}, Conventions(decimal=","))
    spans = [Span(0, 3, "price")]
    assert maker.cells("950", [], fields={"p": 1.255})["price"].value == Decimal("1.255")
    assert maker.cells("950", spans, fields={"p": "R$ 950,00"})["price"].flag is None
    cell = maker.cells("950", spans, fields={"p": 900})["price"]
    assert (cell.value, cell.flag) == (950, (Cause.DISAGREES, "900"))
    assert maker.cells("950", [], fields={"p": "ask"})["price"].flag.cause is Cause.NOT_A_NUMBER
    assert maker.cells("950", [], fields={"p": ""}) == maker.cells("950", []) == {}


def test_nested_fields_never_overwrite_one_another():
    assert flattened({"a": {"b": 1, "c": {"d": 2}}, "a.b": 3}) == {"a.b_": 1, "a.c.d": 2, "a.b": 3}


def test_the_queue_favours_an_attribute_with_few_examples_and_can_be_asked_for_one():
    pool, chances = ["a flat"] * 9, [{"town": 1.0, "rent": float(n == 5), "pets": n / 100} for n in range(9)]
    outlook = Outlook([0.5] * 9, chances, Counter(town=20, rent=1, pets=20))
    assert pick(pool, [], 1, outlook, seed=0)[0].place == 5
    assert pick(pool, [], 3, outlook, sought="pets") == [(8, False), (7, False), (6, False)]


def test_suspects_are_the_single_slips():
    ads = list(ADS[:30])
    ads[3] = Example(ads[3].text, ads[3].spans[:2])
    ads[7] = Example(ads[7].text, [ads[7].spans[0]._replace(attribute="rent"), *ads[7].spans[1:]])
    found = suspects(cross_validate(ads, CORPUS, "combined", 30, silent))
    assert sorted(each[:3] for each in found) == [
        (3, [], ADS[3].spans[2]),
        (7, ads[7].spans[:1], ADS[7].spans[0]),
    ]


@pytest.mark.parametrize("model", MODELS)
def test_confidence_follows_f1_where_the_tags_cannot_be_learnt(model):
    """Half of the ads have each tag, and nothing in them tells which."""
    ads = [Example(f"{ad.text} #{n}", ad.spans if n * 7 % 11 < 5 else []) for n, ad in enumerate(ADS * 4)]
    tagger = Tagger.from_bytes(train(ads[:100], Corpus([ad.text for ad in ads]), model).to_bytes())
    found = tagger.predict([ad.text for ad in ads[100:]])
    f1 = estimate(list(map(Comparison, ads[100:], found)))["f1"]["value"]
    assert f1 < 0.75
    assert max(sure for each in found for sure in each.span_confidences or [0]) < 0.85
