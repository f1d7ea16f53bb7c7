"""Model downloads, against a hub that the test runs on loopback."""

import hashlib
import re

import pytest
from huggingface_hub import constants

from labelwright.jobs.running import Stopped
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
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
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


def test_a_download_can_be_cancelled_and_draws_no_bar_of_its_own(hub, capfd):
    def cancel(step, done=0, total=0):
        if total:
            raise Stopped

    with pytest.raises(Stopped):
        fetch(MODEL, cancel)
    assert capfd.readouterr().err == ""
    assert not constants.HF_HUB_DISABLE_XET, "A notebook's other downloads are not ours to change."
    assert fetch(MODEL)["model.bin"].read_bytes() == WEIGHTS


@pytest.mark.parametrize("place", ["cache", "copied cache", "own folder"])
def test_a_damaged_file_is_fetched_again_or_else_named(hub, monkeypatch, tmp_path, place):
    path = tmp_path / "models/tiny/model.bin" if place == "own folder" else fetch(MODEL)["model.bin"]
    path.parent.mkdir(parents=True, exist_ok=True)
    if place == "copied cache":  # Copying turns its links into files.
        path.unlink()
    path.write_bytes(WEIGHTS[:1000])
    damaged = f"{re.escape(str(path))} is damaged .*, and "

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelUnavailable, match=damaged + "HF_HUB_OFFLINE forbids"):
        fetch(MODEL)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    if place != "copied cache":
        hub.status = 404
        with pytest.raises(ModelUnavailable, match=damaged + r"the download failed \(.*404"):
            fetch(MODEL)
        hub.status = 200
    assert fetch(MODEL)["model.bin"].read_bytes() == WEIGHTS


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
