"""Each job on real data, with default settings. Each floor is a little under what the job scores.

Raise a floor when its model gains. Before lowering one, run the benchmarks: these samples are small.
"""

from pathlib import Path

import pytest


@pytest.fixture
def data():
    folder = Path(__file__).resolve().parents[3] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("The real data is not beside the checkout, in ../shared/data.")
    return folder


@pytest.fixture(autouse=True)
def _default_settings(monkeypatch):
    for name in ("LABELWRIGHT_NAMING_MODEL", "LABELWRIGHT_VOCABULARY"):
        monkeypatch.delenv(name, raising=False)
