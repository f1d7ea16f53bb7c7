"""Each kind of evidence for a column, alone. On an easy site any one of them hides the loss of another."""

import numpy as np
import pytest

from extraction.engine.kinds import kind_of, orders
from extraction.engine.layouts.layout import learn_layout
from extraction.engine.mapping import mapper, names, scoring
from extraction.engine.mapping.evidence import EvidenceGatherer
from extraction.engine.mapping.rules import RuleEvidence
from extraction.engine.mapping.similarity import Embeddings, KnownNames, KnownValues
from extraction.engine.mapping.sites import Field, Site
from extraction.engine.mapping.training_data import TrainingData
from labelwright.files.records import Element, Record
from labelwright.files.schemas import Column


def site_of(*rows, keys="abcdef"):
    records = [
        Record("s", tuple(Element(text, key=key) for text, key in zip(row, keys, strict=False) if text))
        for row in rows
    ]
    return Site(learn_layout(records), records)


def evidence(columns, rows, labelled, site):
    gatherer = EvidenceGatherer(TrainingData(columns, rows, labelled), None, None)
    return gatherer.of_slots(site, np.full((len(site.fields), len(columns) + 1), 0.25), {})


def values_known(*columns):
    fields = [Field("", texts, state) for state, texts in enumerate(columns)]
    return KnownValues(fields, len(fields), Embeddings(None))


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("date", "3 May 2020"),
        ("year", "(1999)"),
        ("money", "R$ 1.250,00"),
        ("code", "978-0-14-143951-8"),
        ("integer", "1,250"),
        ("number", "4.5"),
        ("boolean", "Yes"),
        ("image", "/covers/1.jpg"),
        ("link", "www.example.org"),
        ("mail", "a@example.org"),
        ("measure", "12 kg"),
        ("prose", "word " * 30),
        ("mixed", "Room 1"),
        ("words", "Emma"),
    ],
)
def test_kinds(kind, text):
    assert kind_of(text) == kind


def test_a_rare_word_in_common_says_more_than_a_common_one_and_an_unknown_word_less():
    known = values_known([f"the {word}" for word in ["oak", "ash", "elm", "fir", "yew", "box"]])
    same, rare, common, diluted = known.wording(
        [Field("", [text]) for text in ("the oak", "oak", "the", "the oak zzz")]
    )[:, 0]
    assert same == pytest.approx(1)
    assert common < 0.5 < rare
    assert diluted < 0.9


def test_meaning_size_and_variety_each_prefer_the_like_column():
    assert values_known(["oak", "ash"], ["red", "blue"]).meaning([Field("", ["oaks"])])[0].argmax() == 0
    sizes = values_known(["1", "2"], ["100", "200"], ["a", "b"]).size([Field("", ["110", "190"])])[0]
    assert (sizes[0] < 0.01, sizes[1] > 0.8, np.isnan(sizes[2])) == (True, True, True)
    variety = values_known(list("aaaaaaaa"), list("abcdefgh")).variety([Field("", list("zzzzzzzz"))])
    assert variety[0] == pytest.approx([0, -1], abs=0.03)


def test_a_year_is_a_little_like_a_date_and_plain_words_are_no_telling_kind():
    known = values_known(["3 May 2020"], ["1999"], ["oak"])
    kind, telling = known.kind([Field("", ["2001"]), Field("", ["ash"])])
    np.testing.assert_allclose(kind, [[0.5, 1, 0], [0, 0, 1]])
    np.testing.assert_allclose(telling, [[0.5, 1, 0], [0, 0, 0]])


def test_a_name_is_compared_with_all_that_a_column_has_had_however_it_is_written():
    fields = [Field("price", [], 1), Field("cost", [], 1), Field("list_price", [], 2), Field("stock", [], 0)]
    known, asked = KnownNames(fields, 3, Embeddings(None)), [Field("COST:", []), Field("listPrice", [])]
    spelling = known.spelling([*asked, Field("Stock", [])])
    assert (spelling.argmax(axis=1).tolist(), spelling.max(axis=1)) == ([1, 2, 0], pytest.approx(1))
    assert known.meaning(asked).argmax(axis=1).tolist() == [1, 2]


def test_only_numbers_that_are_near_each_other_have_an_order():
    found = orders([{0: "10", 1: "12", 2: "9000"}] * 99, 3)
    np.testing.assert_allclose(found, [[0, -1, 0], [1, 0, 0], [0, 0, 0]], atol=0.03)


def test_the_order_of_columns_is_learnt_from_labelled_records_too():
    labelled = [Record("s", (Element("12", "high"), Element("10", "low")))] * 20
    assert TrainingData([Column("low"), Column("high")], [], labelled).orders[1, 0] > 0.8


def test_every_piece_of_evidence_has_a_fitted_weight(shops):
    site = site_of(["$5.10", "oak"], ["$7.20", "ash"], keys=["price", "material"])
    found = evidence([*shops.columns, Column("maker")], shops.rows, shops.labelled(), site)
    weights = scoring.fitted()
    of_others = {
        name for name in weights["odds"] if name.startswith(("model", "follows", "order", "restates"))
    }
    assert found.keys() | of_others == weights["odds"].keys() >= weights["second"].keys()
    assert found["random field"][0].tolist() == [0.25] * 4 + [0]
    assert found["other columns are known"][0].nonzero()[0].tolist() == [4]


@pytest.mark.parametrize(
    ("field", "column", "kind"),
    [
        ("MFR", "manufacturer", "same name"),
        ("U/P", "unit_price", "same name"),
        ("Wt (lb)", "weight_kg", "same name"),
        ("RRP", "list_price", "same name"),
        ("Genre 2", "genres", "same name"),
        ("PUB DT", "publication_date", "name abbreviated"),
        ("birthDate", "date", "column's name, and more"),
        ("Zip", "address", "name of a part"),
    ],
)
def test_headers_are_read_as_suppliers_write_them(field, column, kind):
    assert names.compare([field, "qzx"], [column, "colour"])[kind].tolist() == [[1, 0], [0, 0]]


def test_a_part_with_a_column_of_its_own_is_no_part_of_another():
    assert not names.compare(["City"], ["address", "city"])["name of a part"].any()


@pytest.mark.parametrize(
    ("column", "fits", "misfits", "kind"),
    [
        (Column("a", "date"), Field("", ["3 May 2020"]), Field("", ["oak"]), "of its type and unit"),
        (
            Column("a", allowed=("oak", "ash")),
            Field("", ["Oak"]),
            Field("", ["red"]),
            "allowed, or of its pattern",
        ),
        (Column("a", pattern=r"A\d+"), Field("", ["A12"]), Field("", ["12"]), "allowed, or of its pattern"),
        (
            Column("a", "number", minimum="1", maximum="5"),
            Field("", ["4"]),
            Field("", ["400"]),
            "in its range",
        ),
        (
            Column("a", "number", unit="kg"),
            Field("x (lb)", ["4"]),
            Field("", ["4 cm"]),
            "of its type and unit",
        ),
    ],
)
def test_each_rule_of_the_target_is_evidence(column, fits, misfits, kind):
    [[good], [bad]] = RuleEvidence([column]).of([fits, misfits])[kind]
    assert (good > bad, scoring.fitted()["odds"][kind] > 0) == (True, True)


@pytest.mark.parametrize(
    ("labelled", "fields", "expected"),
    [(["{product}"], 2, 1), (["{product}", "Buy"], 2, 0), (["{product}"], 6, 0)],
)
def test_sites_with_no_clutter_promise_none_unless_the_new_one_is_crowded(shops, labelled, fields, expected):
    records = [record for name in "abc" for record in shops.site(name, labelled, 3)]
    found = evidence(shops.columns, [], records, site_of("uvwxyz"[:fields]))
    assert found["no clutter seen"][0].tolist() == [expected, 0, 0, 0]


@pytest.mark.parametrize(
    ("keys", "trusted"), [(["size", "price", "qzx"], 1), (["wvk", "jjy", "qzx"], 0), (["size1", "size2"], 0)]
)
def test_a_sites_keys_are_trusted_if_its_best_are_real_names(shops, keys, trusted):
    assert evidence(shops.columns, [], [], site_of("uvw", keys=keys))["named"][-1, 0] == trusted


@pytest.mark.parametrize(("opening", "trusted"), [("Qzx: ", 1), ("Now only ", 0)])
def test_words_before_a_value_are_its_name_if_a_colon_follows_and_never_part_of_it(shops, opening, trusted):
    site = site_of([f"{opening}$1"], [f"{opening}$2"], keys=[""])
    assert evidence(shops.columns, [], [], site)["named"][0, 0] == trusted
    assert site.fields[0].texts == ["$1", "$2"]


def test_slots_meet_as_often_as_their_records_do():
    site = site_of(["x", "y", ""], ["x", "", "z"])
    assert site.cooccurrence.tolist() == [[0, 0.5, 0.5], [1, 0, 0], [1, 0, 0]]


def test_a_rare_slot_has_its_witnesses_among_few_records():
    records, slots = site_of(*[["x"]] * 190, ["x", "y"]).witnesses
    assert (len(records) < 20, set(slots)) == (True, {0, 1})


def test_the_random_field_counts_in_a_suggestion(shops, monkeypatch):
    trained, records = mapper.train(shops.columns, shops.rows, shops.labelled()), shops.unseen()
    layout = learn_layout(records)
    before = trained.suggest(layout, records)[layout.order[0]]
    monkeypatch.setitem(scoring.fitted()["odds"], "random field", 0)
    after = trained.suggest(layout, records)[layout.order[0]]
    assert (1 - after.confidence) / (1 - before.confidence) > 2


def test_a_large_labelled_site_does_not_drown_a_small_one():
    def labelled(source, length):
        return [Record(source, (Element("x"),) * length)] * 200

    chosen = TrainingData([Column("a")], [], labelled("long", 500) + labelled("short", 2)).records
    assert [sum(record.source == name for record in chosen) for name in ("long", "short")] == [20, 200]


def test_a_disagreement_is_found_in_its_place_far_down_a_long_site(shops):
    keys = ["product", "size", "price"]
    records = shops.site("s", ["{product}", "{size}", "{price}"], 2100, keys)
    records[2050:2051] = shops.site("s", ["{product}", "{price}", "{size}"], 1, keys)
    trained = mapper.train(shops.columns, shops.rows, [])
    found = trained.disagreements(learn_layout(records), records, keys)
    assert {each.record for each in found} == {2050}
    assert len(trained.label_singly(records)) == len(records)
