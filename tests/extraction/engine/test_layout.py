import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extraction.engine.layouts.layout import UNPLACED, Layout, learn_layout
from labelwright.errors import LabelwrightError
from labelwright.files.records import Element, Record


def labels_by_slot(layout, records):
    found = {}
    for record, slots in zip(records, layout.assign(records), strict=True):
        for element, slot in zip(record.elements, slots, strict=True):
            found.setdefault(slot, set()).add(element.label)
    return [found[slot] for slot in layout.order]


def keyed(*keys):
    return Record("s", tuple(Element(f"value of {key}", key=key) for key in keys))


def test_each_field_gets_one_slot_though_some_are_missing(shops):
    records = shops.unseen(60)
    layout = learn_layout(records)
    assert labels_by_slot(layout, records) == [{"price"}, {"size"}, {"product"}, {None}, {"material"}, {None}]
    assert [round(layout.slots[slot].share, 2) for slot in layout.order[:2]] == [1, 0.67]
    assert [layout.slots[slot].name for slot in layout.order[:5]] == ["Now only", "", "", "", "Wood"]


def test_a_list_of_values_shares_a_slot(shops):
    records = shops.site("s", ["{product}", "{material}", "{price}"], 50)
    for count in (2, 3, 4, 6):
        records += shops.site("s", ["{product}", *["{material}"] * count, "{price}"], 2)
    assert labels_by_slot(learn_layout(records), records) == [{"product"}, {"material"}, {"price"}]


def test_a_caption_that_stands_alone_names_the_next_slot(shops):
    layout = learn_layout(shops.site("s", ["{product}", "Our price:", "{price}"]))
    assert layout.slots[layout.order[2]].name == "Our price"


def test_keys_decide_in_any_order_and_a_key_that_returns_is_another_slot():
    records = [keyed("date", "name", "name", "date"), keyed("name", "date"), keyed("", "name")]
    first, second, third = learn_layout(records).assign(records)
    assert first[1] == first[2] == second[0] == third[1]
    assert first[0] == second[1] != first[3]
    assert third[0] not in [*first, UNPLACED]


def test_a_key_of_one_record_among_thousands_gets_a_slot():
    records = [keyed("name")] * 1777 + [keyed("name", "rare")] + [keyed("name")] * 1000
    assert [slot.key for slot in learn_layout(records).slots] == ["name", "rare"]


def test_a_stored_layout_maps_a_later_batch_the_same_way(shops):
    layout, later = learn_layout(shops.unseen()), shops.unseen()
    stored = Layout.from_json(json.loads(json.dumps(layout.to_json())))
    assert stored.slots == layout.slots
    assert stored.assign(later) == layout.assign(later) == [layout.assign([record])[0] for record in later]
    assert labels_by_slot(stored, later)[:3] == [{"price"}, {"size"}, {"product"}]
    assert stored.changes(later) == stored.changes(later[2:3]) == []
    assert stored.extended(later) is stored


def test_a_layout_of_another_format_is_refused(shops):
    with pytest.raises(LabelwrightError, match="another version"):
        Layout.from_json(learn_layout(shops.unseen()).to_json() | {"format": 0})


def test_a_new_field_is_flagged_and_gets_a_new_slot_while_the_old_keep_their_ids(shops):
    before = shops.site("s", ["{product}", "{price}"], 40)
    layout, later = learn_layout(before), shops.site("s", ["{product}", "{size}", "{price}"])
    assert "100% of the records hold something new" in layout.changes(later)[0]
    grown = layout.extended(later)
    assert grown.slots[:2] == layout.slots
    assert grown.assign(before) == layout.assign(before)
    assert labels_by_slot(grown, later) == [{"product"}, {"size"}, {"price"}]


def test_a_lost_field_and_a_renamed_key_are_flagged():
    layout, later = learn_layout([keyed("name", "price")] * 10), [keyed("name", "cost")] * 10
    new, lost = layout.changes(later)
    assert "“cost”" in new
    assert lost == "The field “price” was in 100% of the records and is now in 0%."
    assert layout.extended(later).assign(later[:1]) == [[0, 2]]


def test_fields_that_have_changed_places_are_flagged(shops):
    layout = learn_layout(shops.site("s", ["{product}", "{size}", "{price}"], 40))
    assert layout.changes(shops.site("s", ["{price}", "{size}", "{product}"]))


def test_keyed_fields_whose_values_have_changed_places_are_flagged(shops):
    layout = learn_layout(shops.site("s", ["{product}", "{price}"], keys="ab"))
    assert layout.changes(shops.site("s", ["{product}", "{price}"], keys="ab")) == []
    assert "“a”" in layout.changes(shops.site("s", ["{price}", "{product}"], keys="ab"))[0]


@pytest.mark.parametrize("keys", ["ab", None])
def test_two_fields_of_words_that_have_changed_places_are_flagged(shops, keys):
    layout = learn_layout(shops.site("s", ["{product}", "{material}"], keys=keys))
    assert layout.changes(shops.site("s", ["{product}", "{material}"], keys=keys)) == []
    assert layout.changes(shops.site("s", ["{material}", "{product}"], keys=keys))


elements = st.builds(
    Element, st.text(max_size=6), st.none(), st.sampled_from(["", "a", "b"]), st.sampled_from(["", "", "k"])
)
batches = st.lists(st.builds(Record, st.just("s"), st.lists(elements, max_size=5).map(tuple)), max_size=6)


@given(batches, batches)
def test_any_records_get_a_slot_for_each_element(first, later):
    layout = Layout.from_json(json.loads(json.dumps(learn_layout(first).extended(later).to_json())))
    assert sorted(layout.order) == list(range(len(layout.slots)))
    assert all(isinstance(sentence, str) for sentence in layout.changes(later))
    for record, slots in zip(first + later, layout.assign(first + later), strict=True):
        assert len(slots) == len(record.elements)
        assert all(UNPLACED <= slot < len(layout.slots) for slot in slots)
