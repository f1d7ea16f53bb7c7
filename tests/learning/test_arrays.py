import numpy as np
import pytest

from labelwright.errors import LabelwrightError
from labelwright.learning.arrays import UnreadableModel, pack, save, unpack

SAVED = pack("tagger", 1, {"words": ["é", "\ud83d"]}, {"table": np.eye(2, dtype=np.float32)})


def test_round_trip():
    details, arrays = unpack(SAVED, "tagger", 1)
    assert details == {"words": ["é", "\ud83d"]}
    np.testing.assert_array_equal(arrays["table"], np.eye(2, dtype=np.float32), strict=True)


@pytest.mark.parametrize(
    ("data", "kind", "version", "message"),
    [
        (SAVED, "mapper", 1, "another kind: tagger"),
        (SAVED, "tagger", 2, "format 1"),
        (SAVED[:-30], "tagger", 1, "damaged"),
        (b"", "tagger", 1, "damaged"),
    ],
)
def test_refusals(data, kind, version, message):
    with pytest.raises(UnreadableModel, match=message):
        unpack(data, kind, version)


def test_objects_are_never_pickled():
    with pytest.raises(ValueError, match="allow_pickle"):
        pack("tagger", 1, {}, {"table": np.array([{}])})


def test_a_saved_model_is_private_and_replaces_only_a_model(tmp_path):
    path = tmp_path / "cars.tagger"
    for _again in range(2):
        save(path, SAVED)
    assert (path.read_bytes(), path.stat().st_mode & 0o077) == (SAVED, 0)
    path.write_text("notes")
    with pytest.raises(LabelwrightError, match="left alone"):
        save(path, SAVED)
    assert path.read_text() == "notes"


def test_a_large_table_of_mostly_zeros_takes_little_room():
    table = np.eye(1100, dtype=np.float32)
    packed = pack("model", 1, None, {"table": table})
    assert len(packed) < table.nbytes / 10
    assert (unpack(packed, "model", 1)[1]["table"] == table).all()
