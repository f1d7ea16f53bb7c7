import io
import json

import pytest

from labelwright.files import content
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.json_items import json_items, looks_like_json
from labelwright.files.text import TextFile


def read(source):
    text = TextFile(io.BytesIO(source.encode()))
    assert looks_like_json(text)
    return text, list(json_items(text))


def test_nul_and_half_an_emoji_are_replaced_with_a_warning():
    text, items = read('{"text":"Sofa\\u0000 80"}\n{"text":"Sofa \\ud83d"}\n{"text":"\\ud83d\\ude97"}\n')
    assert [item.value["text"] for item in items] == ["Sofa\ufffd 80", "Sofa \ufffd", "🚗"]
    assert [(problem.line, problem.rejected) for problem in text.problems] == [(1, False), (2, False)]


def test_one_broken_line_costs_only_itself():
    text, items = read('{"text":"a"}\n\n{"text":"b\u2028c"}\n{"text": oops}\n{"text":"d"}\n')
    assert [item.line for item in items] == [1, 3, 4, 5]
    assert items[1].value == {"text": "b\u2028c"}
    assert list(text.problems) == [items[2]]
    assert items[2].rejected


@pytest.mark.parametrize("first", ['{"a": ', "oops", '["a", '])
def test_the_broken_line_may_be_the_first(first):
    _, items = read(first + '\n{"a": 1}\n{"a": 2}\n')
    assert [isinstance(item, Problem) for item in items] == [True, False, False]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ('[{"a": 1}, {"a": 2}]', [1, 1]),
        ('[\r\n{"a": 1},\r\n{"a": 2}\r\n]', [2, 3]),
        ('[{"a": 1},\n{"a": 2},\n]', [1, 2]),
        ('{\n "a": 1\n}\n{\n "a": 2\n}\n', [1, 4]),
        ('{"a": 1}{"a": 2}', [1, 1]),
        ('{"a": 1},\n{"a": 2},\n', [1, 2]),
        ('// cars\n[{"a": 1}, // first\n{"a": 2}]', [2, 3]),
        ('# cars\n{"a": 1}\n{"a": 2}', [2, 3]),
        ('```json\n[{"a": 1},\n{"a": 2}]\n```', [2, 3]),
    ],
)
def test_items_know_their_lines_in_any_layout(source, lines):
    assert read(source)[1] == list(zip(lines, [{"a": 1}, {"a": 2}], strict=True))


@pytest.mark.parametrize("longest", ["250", "10000000"], ids=["streamed", "held"])
@pytest.mark.parametrize("size", [1, 3, 7])
def test_an_array_reads_the_same_across_chunks(size, longest, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_LINE_CHARACTERS", longest)
    monkeypatch.setattr(content, "CHUNK", size)
    values = [{"a": "é\n🚗" * 9}, 12345.5e-30, True, None, "x", [1, [2]], -10] * 3
    assert [item.value for item in read(json.dumps(values, indent=1))[1]] == values


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ('[\n{"a": 1},\n{"a":\n oops}]', "line 4"),
        ('[{"a": 1},\n{"a": "b', "too soon"),
        ('[{"a": 1} {}]', "comma"),
    ],
)
def test_a_damaged_document_is_refused_by_line(source, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(source)


@pytest.mark.parametrize("depth", [65, 100_000])
def test_deep_nesting_costs_a_line_of_jsonl_or_a_whole_document(depth):
    deep, allowed = ('{"a":' * levels + "1" + "}" * levels for levels in (depth, 64))
    _, items = read(f"{allowed}\n{deep}\n")
    assert not isinstance(items[0], Problem)
    assert "LABELWRIGHT_MAX_JSON_DEPTH" in items[1].message
    with pytest.raises(UnreadableFile, match="LABELWRIGHT_MAX_JSON_DEPTH"):
        read(f"[{deep}]")


def test_a_large_document_keeps_the_limits_and_replaces_half_an_emoji(monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_LINE_CHARACTERS", "100")
    start = "[" + '{"a": 1},\n' * 20
    text, items = read(start + '"Sofa \\ud83d"]')
    assert (items[-1], text.problems.total) == ((21, "Sofa \ufffd"), 1)
    for end, cause in [
        ("[" * 65, "JSON_DEPTH"),
        ("oops]", "not valid"),
        ("9" * 5000 + "]", "digits"),
        ("1e" + "9" * 30 + "]", "not valid"),
    ]:
        with pytest.raises(UnreadableFile, match=cause):
            read(start + end)
