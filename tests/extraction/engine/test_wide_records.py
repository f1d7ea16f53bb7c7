"""Memory must follow the size of a batch, and not the width of the records or of the target."""

import random

import numpy as np

from extraction.engine import batches
from extraction.engine.crf import random_field
from extraction.engine.layouts.layout import learn_layout
from extraction.engine.mapping import training_data
from extraction.engine.mapping.mapper import train
from extraction.engine.mapping.sites import Site
from labelwright.files.records import Element, Record
from labelwright.files.schemas import Column
from tests.support.memory import peak_megabytes


def wide(count, width, source="wide"):
    chance = random.Random(0)
    return [
        Record(source, tuple(Element(f"{chance.random():.6f}", key=f"k{at}") for at in range(width)))
        for _ in range(count)
    ]


def test_a_batch_has_fewer_records_the_more_work_each_is(monkeypatch):
    monkeypatch.setattr(batches, "_CELLS", 2000)
    records = [*wide(3, 5), *wide(1, 50), *wide(2, 5)]
    assert [len(batch) for batch in batches.batches(records)] == [3, 1, 2]
    assert [len(batch) for batch in batches.batches(records, 200)] == [2, 1, 1, 2]
    assert list(batches.batches([])) == []


def test_the_size_of_a_batch_changes_no_result(shops, monkeypatch):
    mapper, records = train(shops.columns, shops.rows, shops.labelled(), use_embeddings=False), shops.unseen()
    price, size, product, *others = records[12].elements
    records[12] = records[12]._replace(elements=(product, size, price, *others))

    def results():
        site = mapper.map_site(records)
        found = mapper.disagreements(site.layout, records, [each.column for each in site.suggestions])
        return site.labels, [(each.record, each.element, each.column) for each in found]

    whole = results()
    assert whole[1]
    monkeypatch.setattr(batches, "_CELLS", 1500)
    assert results() == whole


def test_labelling_holds_the_scores_of_one_batch(monkeypatch):
    columns = [Column(f"c{at}") for at in range(100)]
    mapper, records = train(columns, [["1"] * 100], [], "maxent"), wide(2000, 4)
    monkeypatch.setattr(batches, "_CELLS", 20_000)
    assert peak_megabytes(lambda: mapper.label_singly(records)) < 4


def test_the_profile_of_a_wide_site_keeps_only_its_filled_cells():
    records = wide(10, 500)
    site = Site(learn_layout(records), records)
    codes = np.zeros((1, 12), np.int32)
    assert peak_megabytes(lambda: site.profile.scores(codes)) < 8


def test_a_wide_target_drops_its_rarest_features_and_still_maps(shops, monkeypatch):
    monkeypatch.setattr(random_field, "_MOST_WEIGHTS", 1000)
    mapper, records = train(shops.columns, shops.rows, shops.labelled(), "mixed"), shops.labelled()
    assert 500 < mapper._field.weights.state.size <= 1010
    assert mapper.label_singly(records) == shops.truth(records)


def test_many_wide_sites_are_not_all_trained_on(monkeypatch):
    monkeypatch.setattr(training_data, "_SCORES", 1000)
    labelled = [record for site in range(50) for record in wide(1, 50, f"site {site}")]
    assert len(training_data.TrainingData([Column("a")], [], labelled).labels) == 500
