"""The settings and defaults that the user docs show. New ones pass; a removal or a changed default fails."""

import json
import os
import subprocess
import sys

import platformdirs
import pytest

from labeling.engine.evidence.factory import open_sources
from labeling.engine.evidence.options import EvidenceOptions
from labeling.engine.options import Options
from labelwright import environment
from labelwright.files import limits
from labelwright.learning.names import vocabulary
from labelwright.relations import connections
from tests.site.promised import extracted_ads

LIMITS = {
    "FILE_MB": 200, "UNPACKED_MB": 1024, "ROWS": 1_000_000, "COLUMNS": 1000, "CELL_CHARACTERS": 100_000,
    "LINE_CHARACTERS": 10_000_000, "JSON_DEPTH": 64, "HTML_MB": 20, "HTML_DEPTH": 1000,
    "ATTRIBUTES": 200, "LABELS": 5000, "SOURCES": 2000,
}  # fmt: skip
EVERY_SERVICE = {"CONTACT": "", "QUERY_BUDGET": "10000", "QUERY_TIMEOUT": "30"}
SERVICES = {
    "mediawiki": {"MEDIAWIKI_URL": "", "MEDIAWIKI_RATE": "10"},
    "infinigram": {"INFINIGRAM_URL": "", "INFINIGRAM_RATE": "600", "INFINIGRAM_INDEX": "v4_rpj_llama_s4"},
    "chat": {"CHAT_URL": "", "CHAT_MODEL": "", "CHAT_KEY": "", "CHAT_RATE": "60", "QUERY_TIMEOUT": "180"},
}
PRINT_SITE = """
import json
from labelwright import settings as s
database = str(s.DATABASES["default"]["NAME"])
print(json.dumps([str(s.DATA_FOLDER), database, s.BROKER_URL, s.PUBLIC_ORIGIN, s.SECRET_KEY, s.DEBUG]))
"""


@pytest.fixture
def defaults(monkeypatch):
    """Each setting that has been read since, without its prefix, and the default that it was read with."""
    read, text = {}, environment.text

    def recording(name, default=""):
        read[name.removeprefix("LABELWRIGHT_")] = default
        return text(name, default)

    monkeypatch.setattr(environment, "text", recording)
    return read


def site_settings(**given):
    ours = ("LABELWRIGHT_", "DATABASE_URL")
    others = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return json.loads(subprocess.check_output([sys.executable, "-c", PRINT_SITE], env=others | given))


def test_the_site_with_no_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    folder, database, broker, address, key, debug = site_settings()
    assert folder == platformdirs.user_data_dir("labelwright")
    assert database.startswith(folder)
    assert f"sqlite:///{folder}" in broker
    assert (address, debug) == ("", False)
    assert key == site_settings()[4]


def test_the_site_with_each_setting(tmp_path):
    assert site_settings(
        LABELWRIGHT_HOME=str(tmp_path),
        DATABASE_URL="postgresql:///labels",
        LABELWRIGHT_BROKER_URL="redis://127.0.0.1",
        LABELWRIGHT_URL="https://labels.example.org",
        LABELWRIGHT_SECRET_KEY="k" * 60,
        LABELWRIGHT_DEBUG="1",
    ) == [str(tmp_path), "labels", "redis://127.0.0.1", "https://labels.example.org", "k" * 60, True]


def test_the_limits():
    found = {each.setting: each.default for each in vars(limits).values() if isinstance(each, limits.Limit)}
    assert {name: found[f"LABELWRIGHT_MAX_{name}"] for name in LIMITS} == LIMITS


def test_the_settings_of_naming(defaults):
    Options()
    vocabulary.configured()
    assert (defaults["NAMING_MODEL"], defaults["VOCABULARY"]) == ("smollm2-360m", "")


@pytest.mark.parametrize("service", SERVICES)
def test_the_settings_of_remote_evidence(service, defaults, monkeypatch):
    monkeypatch.setenv(f"LABELWRIGHT_{service.upper()}_URL", "http://127.0.0.1/")  # Opening asks nothing.
    monkeypatch.setenv("LABELWRIGHT_CHAT_MODEL", "any")
    with open_sources(EvidenceOptions(sources=[service])):
        assert (EVERY_SERVICE | SERVICES[service]).items() <= defaults.items()


def test_a_contact_raises_the_rate_of_a_wiki(defaults, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MEDIAWIKI_URL", "http://127.0.0.1/")
    monkeypatch.setenv("LABELWRIGHT_CONTACT", "admin@example.org")
    with open_sources(EvidenceOptions(sources=["mediawiki"])):
        assert defaults["MEDIAWIKI_RATE"] == "200"


def test_a_connection_is_named_by_its_setting(monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_CONNECTION_SALES", "postgresql:///sales")
    assert "sales" in connections.configured()


def test_the_size_of_a_part(defaults, api, run_jobs):
    extracted_ads(api, run_jobs)
    assert defaults["PART_CHARACTERS"] == "2500000"
