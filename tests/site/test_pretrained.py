"""Model downloads, against a hub that the test runs on loopback."""

import hashlib

import pytest
from huggingface_hub import constants

from labelwright.learning.pretrained import ModelUnavailable, Pretrained, fetch
from tests.support.hub import running_hub

WEIGHTS = b"weights " * 300_000
MODEL = Pretrained("makers/tiny", "a" * 40, {"model.bin": hashlib.sha256(WEIGHTS).hexdigest()})


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with running_hub(WEIGHTS) as server:
        url = server.url
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        monkeypatch.setenv("LABELWRIGHT_HOME", str(tmp_path))
        yield server


def test_it_downloads_once_with_progress(hub):
    steps = []
    assert fetch(MODEL, lambda *step: steps.append(step))["model.bin"].read_bytes() == WEIGHTS
    assert steps[-1] == ("Downloading tiny (MB)", 2, 2)
    hub.requests = 0
    fetch(MODEL)
    assert hub.requests == 0


def test_other_content_is_refused_and_replaced_next_time(hub):
    hub.content = WEIGHTS.upper()
    with pytest.raises(ModelUnavailable, match="does not match its known hash"):
        fetch(MODEL)
    hub.content = WEIGHTS
    assert fetch(MODEL)["model.bin"].read_bytes() == WEIGHTS


def test_a_download_cut_short_says_so_and_can_be_tried_again(hub):
    hub.content = WEIGHTS[:1000]
    with pytest.raises(ModelUnavailable, match="the download failed"):
        fetch(MODEL)
    hub.content = WEIGHTS
    assert fetch(MODEL)["model.bin"].read_bytes() == WEIGHTS


def test_the_refusal_names_a_folder_that_then_works(hub, tmp_path):
    hub.status = 404
    folder = tmp_path / "models" / "tiny"
    with pytest.raises(ModelUnavailable) as refusal:
        fetch(MODEL)
    assert str(folder) in str(refusal.value)
    folder.mkdir(parents=True)
    (folder / "model.bin").write_bytes(WEIGHTS)
    assert fetch(MODEL) == {"model.bin": folder / "model.bin"}
    (folder / "model.bin").write_bytes(b"damaged")
    with pytest.raises(ModelUnavailable, match="known hash"):
        fetch(MODEL)
