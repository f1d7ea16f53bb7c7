"""Only tests marked `model` can reach a pretrained model, so the others pass on any machine."""

import pytest
from huggingface_hub import constants

from labelwright.learning.language_model import model as language_model
from labelwright.learning.pretrained import ModelUnavailable


@pytest.fixture(autouse=True)
def _models_only_where_marked(request, monkeypatch, tmp_path_factory):
    if request.node.get_closest_marker("model"):
        return
    empty = str(tmp_path_factory.getbasetemp() / "no-models")
    monkeypatch.setenv("HF_HUB_CACHE", empty)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", empty)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    # An earlier test may have left it in this process.
    monkeypatch.setattr(language_model, "_loaded", {})


def _skip_without_model(item):
    try:
        return (yield)
    except ModelUnavailable as error:
        if not item.get_closest_marker("model"):
            raise
        pytest.skip(str(error))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    return (yield from _skip_without_model(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    return (yield from _skip_without_model(item))
