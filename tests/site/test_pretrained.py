"""Model downloads, against a hub that the test runs on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from labelwright.learning.pretrained import ModelUnavailable, Pretrained, fetch

WEIGHTS = b"weights " * 300_000
MODEL = Pretrained("makers/tiny", "a" * 40, {"model.bin": hashlib.sha256(WEIGHTS).hexdigest()})


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", MODEL.revision)
        self.send_header("ETag", '"' + "b" * 64 + '"')
        self.send_header("Content-Length", str(len(WEIGHTS)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content, server.status, server.requests = WEIGHTS, 200, 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        monkeypatch.setenv("LABELWRIGHT_HOME", str(tmp_path))
        yield server
        server.shutdown()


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
