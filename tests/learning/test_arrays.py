import numpy as np
import pytest

from labelwright.learning.arrays import UnreadableModel, pack, unpack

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
