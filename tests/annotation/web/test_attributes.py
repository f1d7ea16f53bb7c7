import re
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders

from annotation.services.attributes import KEYS


@pytest.fixture(autouse=True)
def _ads(site, cars):
    site.add(cars(4, tagged=2))


def edit(site, attribute, **changes):
    fields = {field: getattr(attribute, field) for field in ("name", "type", "repeats", "colour", "key")}
    return site.post("edit_attribute", attribute.pk, **fields | changes).text


def test_a_files_labels_become_typed_attributes(site):
    types = dict(site.corpus.attributes.values_list("name", "type"))
    assert types == {"make": "text", "price": "number", "garage": "boolean"}


def test_renaming_keeps_the_tags_and_can_be_undone(site):
    edit(site, site.attribute("make"), name="brand", guideline="Not the model.")
    assert site.tags(1)[0] == ("Ford", "brand")
    site.undo()
    assert (site.tags(1)[0], site.attribute("make").guideline) == (("Ford", "make"), "")


@pytest.mark.parametrize(
    ("name", "message"), [("PRICE", "already an attribute"), ("a:meta", "cannot end in")]
)
def test_a_name_that_would_clash_is_refused(site, name, message):
    assert message in edit(site, site.attribute("make"), name=name)
    assert site.tags(1)[0] == ("Ford", "make")


def test_a_new_type_changes_the_row_and_its_filter(site):
    edit(site, site.attribute("price"), type="text")
    site.run_jobs()
    assert site.rows()[0]["price"] == "1000"
    assert len(site.get("table", **{"is:price": "1001"}).context["rows"]) == 1


def test_a_merge_can_be_taken_back_even_after_the_ad_is_saved_again(site):
    before = site.tags(2)
    site.post("merge_attribute", site.attribute("garage").pk, into=site.attribute("make").pk)
    assert site.tags(2)[-1] == ("garaged", "make:meta")
    assert "garage" not in site.rows()[0]
    site.save(2, spans=site.fetch("ad", ad=site.ad(2).pk).json()["spans"])
    site.post("restore_attribute", site.attribute("garage").pk)
    assert site.tags(2) == before


def test_an_attribute_cannot_be_merged_into_itself(site):
    make = site.attribute("make").pk
    assert "only be merged into another" in site.post("merge_attribute", make, into=make).text


def test_a_removed_attributes_tags_outlast_a_save_and_return_with_it(site):
    key = site.attribute("price").key
    site.post("remove_attribute", site.attribute("price").pk)
    assert site.tags(1) == [("Ford", "make")]
    site.save(1, (0, 8, "make"))
    assert site.attribute("colour").key == key
    site.post("restore_attribute", site.attribute("price").pk)
    assert site.tags(1) == [("Ford for", "make"), ("$", "price:meta"), ("1000", "price")]
    assert site.attribute("price").key not in ("", key)


def test_thirty_attributes_each_get_a_key_and_more_can_be_added(site):
    for number in range(28):
        site.attribute(f"feature {number}")
    *thirty, last = site.corpus.attributes.order_by("pk").values_list("key", flat=True)
    assert (sorted(thirty), last) == (sorted(KEYS), "")


def test_no_attribute_can_take_one_of_the_taggers_keys():
    commands = set(
        re.findall(r"^  (\w): ", Path(finders.find("annotation/keys.js")).read_text(), re.MULTILINE)
    )
    assert "s" in commands
    assert not commands & set(KEYS)
