import json
from dataclasses import replace

import pytest

from extraction.engine import MODELS
from extraction.engine.crf.templates import parse_templates
from extraction.engine.layouts.layout import learn_layout
from extraction.engine.mapping.mapper import train
from extraction.engine.mapping.quality import leave_one_site_out
from extraction.engine.mapping.training_data import TrainingData
from labelwright.errors import LabelwrightError
from labelwright.files.records import Element, Record
from labelwright.files.schemas import Column
from labelwright.learning import embeddings


@pytest.fixture(params=["letters", pytest.param("embeddings", marks=pytest.mark.model)])
def vectors(request):
    if request.param == "embeddings":
        embeddings.load()
    return request.param


def mapped(mapper, shops, records):
    return mapper.map_site(shops.bare(records)).labels


@pytest.mark.parametrize("model", MODELS)
def test_every_model_labels_a_site_like_one_that_it_has_seen(shops, model):
    records = shops.site("third", ["{product}", "{material}", "{size}?", "{price}", "Add to basket"])
    assert mapped(train(shops.columns, shops.rows, shops.labelled(), model), shops, records) == shops.truth(
        records
    )


@pytest.mark.parametrize(("rows", "labels"), [(True, True), (True, False), (False, True)])
def test_an_unseen_site_is_mapped_and_its_clutter_left_out(shops, vectors, rows, labels):
    mapper = train(shops.columns, shops.rows if rows else [], shops.labelled() if labels else [])
    records = shops.unseen()
    assert mapped(mapper, shops, records) == shops.truth(records)
    assert bool(mapper.warnings) == (vectors == "letters")


def test_one_tidy_site_and_an_empty_column_do_not_draw_in_clutter(shops, vectors):
    tidy, records = shops.site("tidy", ["{product}", "{material}", "{size}", "{price}"]), shops.unseen()
    mapper = train([*shops.columns, Column("designer")], shops.rows, tidy)
    assert mapped(mapper, shops, records) == shops.truth(records)


def test_column_names_and_types_alone_are_enough(shops, vectors):
    keys = ["productName", "MATERIALS", "stock", "item_size"]
    records = shops.site("s", ["{product}", "{material}", "In stock", "{size}"], keys=keys)
    mapper = train(shops.columns, [], [])
    assert mapped(mapper, shops, records) == shops.truth(records)
    records = shops.site("s", ["In stock", "{price}"])
    assert mapped(train(shops.columns[3:], [], []), shops, records) == shops.truth(records)


@pytest.mark.parametrize("keys", [["column 1", "column 2", "column 3"], ["qzx", "wvk", "jjy"]])
def test_keys_that_say_nothing_do_not_overrule_the_values(shops, vectors, keys):
    records = shops.site("s", ["{price}", "{product}", "{material}"], keys=keys)
    assert mapped(train(shops.columns, shops.rows, shops.labelled()), shops, records) == shops.truth(records)


def test_the_greater_of_two_prices_is_the_list_price(vectors):
    prices = [(f"${n}.99", f"${n + 2}.99") for n in range(10, 70)]
    mapper = train([Column("price"), Column("list_price")], prices[::2], [])
    for order, expected in ((1, ["price", "list_price"]), (-1, ["list_price", "price"])):
        records = [Record("s", tuple(map(Element, pair[::order]))) for pair in prices[1::2]]
        assert mapper.map_site(records).labels[0] == expected


def test_only_the_mixed_model_learns_a_column_from_the_targets_rows(shops):
    labelled = shops.site("first", ["{product}", "{price}"])
    records = shops.site("s", ["{size}"], 3)
    assert mapped(train(shops.columns, shops.rows, labelled, "mixed"), shops, records) == [["size"]] * 3
    assert ["size"] not in mapped(train(shops.columns, shops.rows, labelled, "skip-chain"), shops, records)


@pytest.mark.parametrize(("repeats", "filled"), [(True, 2), (False, 1)])
def test_two_slots_fill_one_column_only_if_it_may_repeat(shops, repeats, filled):
    columns = [replace(column, repeats=repeats) for column in shops.columns]
    keys = ["product", "material", "other material"]
    records = shops.site("s", ["{product}", "{material}", "{material}"], keys=keys)
    assert mapped(train(columns, shops.rows, []), shops, records)[0].count("material") == filled


def test_repeating_is_inferred_from_labelled_records(shops):
    training_data = TrainingData(
        shops.columns, [], shops.site("s", ["{product}", "{material}", "{material}"], 3)
    )
    assert (training_data.repeat_rates > 0).tolist() == [False, True, False, False]


def test_one_approved_record_decides_for_its_site_and_no_other(shops):
    records = shops.unseen()
    refused = [e._replace(label=None if e.label == "price" else e.label) for e in records[0].elements]
    mapper = train(
        shops.columns, shops.rows, [*shops.labelled(), records[0]._replace(elements=tuple(refused))]
    )
    assert {labels[0] for labels in mapped(mapper, shops, records[1:])} == {None}
    assert mapped(mapper, shops, shops.site("other", ["{product}", "{price}"]))[0] == ["product", "price"]


def test_a_persons_choice_stands_and_takes_the_column_from_its_rival(shops):
    columns = [replace(column, repeats=False) for column in shops.columns]
    mapper, records = train(columns, shops.rows, shops.labelled()), shops.bare(shops.unseen())
    layout = learn_layout(records)
    price, reviews = layout.order[0], layout.order[-1]
    free, fixed = mapper.suggest(layout, records), mapper.suggest(layout, records, {reviews: "price"})
    assert free[price].column == "price" != fixed[price].column
    assert fixed[reviews].ranked[0] == ("price", 1)
    assert {name for name, _ in free[price].ranked} == {None, "product", "material", "size", "price"}
    assert sum(chance for _, chance in free[price].ranked) == pytest.approx(1)


@pytest.mark.parametrize("model", ["site", "maxent"])
def test_a_record_whose_values_have_changed_places_disagrees_with_its_site(shops, model):
    keys = ["product", "size", "price"]
    records = shops.site("s", ["{product}", "{size}", "{price}"], 80, keys)
    records[7:8] = shops.site("s", ["{product}", "{price}", "{size}"], 1, keys)
    mapper = train(shops.columns, shops.rows, shops.labelled(), model)
    found = mapper.disagreements(learn_layout(records), shops.bare(records), keys)
    assert [(d.record, d.element, d.column) for d in found] == [(7, 1, "price"), (7, 2, "size")]


def test_a_users_templates_replace_the_built_in_ones():
    rows, records = [["abc-1", "abc-2"]], [Record("s", (Element("xyz-2"),)), Record("s", (Element("xyz-1"),))]

    def labels(templates):
        mapper = train([Column("a"), Column("b")], rows, [], "maxent", templates=parse_templates(templates))
        return mapper.label_singly(records)

    assert labels("# Only the end counts.\npattern 1$\npattern #?2$") == [["b"], ["a"]]
    assert len({label for (label,) in labels("prefix 3  # the same in both")}) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shape\ncolour", "Line 2 .* “colour” is no template; the templates are shape,"),
        ("prefix", "needs a number"),
        ("pattern (", "Line 1 "),
        ("+1 shape 2", "takes no argument"),
        ("# nothing", "holds no template"),
    ],
)
def test_bad_templates_are_named(text, message):
    with pytest.raises(LabelwrightError, match=message):
        parse_templates(text)


@pytest.mark.parametrize(
    ("names", "label", "model", "message"),
    [
        ("ab", "c", "site", "“c” is no column of the target, which has a, b"),
        ("aa", "a", "site", "2 columns named “a”"),
        ("", None, "site", "no column"),
        ("ab", "a", "hmm", "the models are site, maxent"),
        ("ab", "", "skip-chain", "needs labelled records"),
        ("ab", "", "mixed", "needs labelled records or target rows"),
    ],
)
def test_what_cannot_be_learnt_from_is_named(names, label, model, message):
    labelled = [Record("s", (Element("x", label),))] if label else []
    with pytest.raises(LabelwrightError, match=message):
        train([Column(name) for name in names], [], labelled, model)


@pytest.mark.parametrize("model", MODELS)
def test_odd_records_are_mapped_too(shops, model):
    mapper = train(shops.columns, [[], ["Cot"], *shops.rows], shops.labelled(), model)
    for texts in ([[""]], [[], ["9" * 400, ":", "書", "\0"]], [["x " * 50_000]], [[]]):
        records = [Record("s", tuple(map(Element, row))) for row in texts]
        site = mapper.map_site(records)
        assert list(map(len, site.labels)) == list(map(len, texts))
        assert all(0 < suggestion.confidence <= 1 for suggestion in site.suggestions)
        found = mapper.disagreements(
            site.layout, records, [suggestion.column for suggestion in site.suggestions]
        )
        assert all(d.element < len(texts[d.record]) for d in found)


def test_quality_scores_each_site_without_its_own_labels(shops):
    # The third site calls its sizes materials, which only its own labels could teach.
    odd = shops.site("odd", ["{product}", "{size}"], 4)
    odd = [r._replace(elements=(r.elements[0], r.elements[1]._replace(label="material"))) for r in odd]
    good = shops.site("a", ["{product}", "{price}"], 8) + shops.site("b", ["{price}", "{product}"], 8)
    report = json.loads(json.dumps(leave_one_site_out(shops.columns, shops.rows, good + odd)))
    product, material, size, price = report["columns"]
    assert (material["recall"], material["precision"], size["recall"], size["precision"]) == (
        0,
        None,
        None,
        0,
    )
    assert (product["f1"], price["precision"], price["recall"], price["support"]) == (1, 1, 1, 16)
    assert [site["whole_record"] for site in report["sites"]] == [1, 1, 0]
    assert (report["whole_record"], report["accuracy"], report["records"]) == (0.8, 0.9, 20)
    assert 0 < report["confident"]["right"] <= report["confident"]["count"] <= 40


def test_quality_needs_labelled_records(shops):
    with pytest.raises(LabelwrightError, match="approve a site"):
        leave_one_site_out(shops.columns, shops.rows, [])
