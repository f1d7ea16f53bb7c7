"""Stand-ins for the outside services, on loopback. No test calls a real one."""

import io
import json
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest

from labeling.engine.counts.indexing import CorpusFile
from labeling.engine.remote import client
from labelwright.learning import wordnet

DOCUMENTS = """\
The artist Miles Davis recorded the album Kind of Blue in 1959.
Artists such as Miles Davis, John Coltrane and Bill Evans changed jazz.
John Coltrane is an artist who played the saxophone.
The artist John Coltrane made the album A Love Supreme in the year 1965.
Kind of Blue is an album that still sells.
Albums such as A Love Supreme are played often.
Lisbon is a city, and the city Lisbon has trams.
"""


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    time: float


@dataclass
class Reply:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


class Service(ThreadingHTTPServer):
    """Answers with what was put in `script`, in turn, and then with `answer(request body)`."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.script, self.requests = answer, [], []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def will_reply(self, body=b"", *, times=1, **details):
        self.script += [Reply(body, **details)] * times


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"])).decode()
        body = json.loads(sent) if "json" in self.headers["Content-Type"] else dict(parse_qsl(sent))
        self.server.requests.append(Request(self.path, dict(self.headers), body, time.time()))
        reply = self.server.script.pop(0) if self.server.script else Reply(self.server.answer(body))
        self.server.closing.wait(reply.delay)
        if reply.status is None:  # Hangs up.
            return
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(content), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def _matches(*phrases):
    return [line for line in DOCUMENTS.splitlines() if all(p.lower() in line.lower() for p in phrases)]


def _wiki_answer(form):
    assert len(form["srsearch"]) <= 300
    phrases = form["srsearch"].split('"')[1::2]
    found = _matches(*(phrases[0].split() if form["srsearch"].endswith("~8") else phrases))
    marked = f'<span class="searchmatch">{phrases[0]}</span>'
    hits = [{"title": "Jazz", "snippet": line.replace(phrases[0], marked)} for line in found]
    return {"query": {"searchinfo": {"totalhits": len(found)}, "search": hits[: int(form["srlimit"])]}}


def _infinigram_answer(request):
    found = _matches(*(clause.split(" OR ")[0] for clause in request["query"].split(" AND ")))
    if request["query_type"] == "count":
        return {"count": len(found), "approx": False}
    if request["query_type"] == "find":
        return {"cnt": len(found), "segment_by_shard": [[7, 7], [100, 100 + len(found)]]}
    before, phrase, after = found[request["rank"] - 100].partition(request["query"])
    return {"spans": [[before.strip(), None], [phrase, "0"], [after.strip(), None]]}


def _chat_answer(request):
    columns = json.loads(request["messages"][-1]["content"])
    names = {number: [f"name {number}", f"other {number}"] for number in columns}
    return {"choices": [{"message": {"role": "assistant", "content": json.dumps(names)}}]}


@pytest.fixture(scope="session")
def _nouns():
    """WordNet's nouns are listed once, in the session's data folder, and then stay in memory."""
    wordnet.singular_noun("noun")


@pytest.fixture(autouse=True)
def home(_nouns, monkeypatch, tmp_path):
    """No setting of the person who runs the tests can point them at a real service."""
    for name in [name for name in os.environ if name.startswith("LABELWRIGHT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LABELWRIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LABELWRIGHT_NAMING_MODEL", "none")
    monkeypatch.setattr(client, "_FIRST_BACK_OFF", 0.002)
    return tmp_path / "home"


def _serve(monkeypatch, setting, path, answer):
    with Service(answer) as service:
        threading.Thread(target=service.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv(f"LABELWRIGHT_{setting}_URL", service.url + path)
        monkeypatch.setenv(f"LABELWRIGHT_{setting}_RATE", "6000000")
        yield service
        service.closing.set()
        service.shutdown()


@pytest.fixture
def mediawiki(monkeypatch):
    yield from _serve(monkeypatch, "MEDIAWIKI", "/w/api.php", _wiki_answer)


@pytest.fixture
def infinigram(monkeypatch):
    yield from _serve(monkeypatch, "INFINIGRAM", "/", _infinigram_answer)


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_CHAT_MODEL", "small")
    yield from _serve(monkeypatch, "CHAT", "/v1/", _chat_answer)


@pytest.fixture
def corpus_file():
    def make(content=DOCUMENTS, name="jazz.txt"):
        return CorpusFile(name, lambda: io.BytesIO(content.encode() if isinstance(content, str) else content))

    return make
