"""The embeddings are loaded while a large file of a new site is imported."""

import pytest

from extraction.services import jobs
from extraction.tasks import site_records
from labelwright.learning import embeddings
from labelwright.learning.pretrained import ModelUnavailable


@pytest.fixture
def loadings(monkeypatch):
    """Every file counts as large. It lists each attempt to load the embeddings, which fails."""
    attempts = []

    def load(_progress):
        attempts.append(True)
        raise ModelUnavailable(embeddings.MINILM, "no network")

    monkeypatch.setattr(site_records, "_LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(embeddings, "load", load)
    return attempts


def test_the_mapping_starts_before_the_site_is_there_and_still_suggests(analyst, loadings, monkeypatch):
    start_early = jobs.start_early

    def and_run(target, user):
        start_early(target, user)
        assert not target.open_sets().exists()
        analyst.run_jobs()
        assert len(loadings) == 1

    monkeypatch.setattr(jobs, "start_early", and_run)
    site = analyst.add("shop")
    assert analyst.project.jobs.filter(kind=jobs.MAP, state="done").count() == 2
    assert analyst.column_id("price") in analyst.form(site)[0].values()


def test_a_later_file_of_an_approved_site_loads_nothing(analyst, loadings):
    analyst.approve(analyst.add("shop", analyst.books[:5]))
    loadings.clear()
    analyst.add("shop")
    assert (len(analyst.table()), loadings) == (6, [])
