"""The model files that the notebook modules save, one of each kind."""

from pathlib import Path
from unittest import mock

from annotation.engine.types import MODELS as TAGGERS
from annotation.notebook import load_tagger, train_tagger
from extraction.engine import MODELS as MAPPERS
from extraction.notebook import load_mapper, train_mapper

_TOWNS = ["Oslo", "Lima", "Bern", "Rome", "Kiev", "Riga"]
_TAGGED = [
    {"text": f"{town} rent {n}50", "label": [[0, 4, "town"], [5, 9, "rent:meta"], [10, 13, "rent"]]}
    for n, town in enumerate(_TOWNS, 1)
]
_ROWS = [{"town": town, "rent": f"${n}50"} for n, town in enumerate(_TOWNS, 1)]
_LABELLED = [
    {"source": "old", "elements": [{"text": text, "label": name} for name, text in row.items()]}
    for row in _ROWS
]


# A model's notes say where a missing download may be put, which must not be a real folder.
without_real_folders = mock.patch(
    "labelwright.learning.pretrained._own_folder", lambda model: Path("DATA", "models", model.name)
)


def save_all(folder):
    for model in TAGGERS:
        train_tagger(_TAGGED, model=model).save(folder / f"{model}.tagger")
    for model in MAPPERS:
        train_mapper(_ROWS, labelled=_LABELLED, model=model, embeddings=False).save(
            folder / f"{model}.mapper"
        )


def row_by(path):
    """What a saved model makes of a home in Lima at 750."""
    if path.suffix == ".tagger":
        return load_tagger(path).tag(["Lima rent 750"])[0]["row"]
    [row] = load_mapper(path).rows([["Lima", "$750"]])
    assert row.pop("flags") is None
    return row
