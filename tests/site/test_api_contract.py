"""The routes, statuses and fields that /api/docs shows. `api_contract.txt` lists them, in any order.

An addition to the API passes, and should then be listed there: `described()` gives the lines. A removal
fails, and so does an input that a caller must newly give.
"""

import re
from pathlib import Path

import pytest

from tests.site.routes import openapi, operations

CONTRACT = Path(__file__).with_name("api_contract.txt")


def shape(schema, *, is_input=False):
    """Such as `{id, name!, columns[{name, type(text|date)}]}`, where `!` marks an input that is required."""
    if "$ref" in schema:
        return shape(openapi()["components"]["schemas"][schema["$ref"].rpartition("/")[2]], is_input=is_input)
    if choices := schema.get("anyOf") or schema.get("allOf"):
        return "".join(shape(choice, is_input=is_input) for choice in choices)
    if "enum" in schema:
        return f"({'|'.join(schema['enum'])})"
    if "items" in schema:
        return f"[{shape(schema['items'], is_input=is_input)}]"
    required = schema.get("required", ()) if is_input else ()
    fields = [
        name + "!" * (name in required) + shape(field, is_input=is_input)
        for name, field in schema.get("properties", {}).items()
    ]
    return "{" + ", ".join(fields) + "}" if fields else ""


def _body(message, **how):
    return "".join(shape(content["schema"], **how) for content in message.get("content", {}).values())


def described():
    for name, method, path, details in sorted(operations(), key=lambda each: (each[2], each[1])):
        yield f"{method.upper()} {path} {name}"
        if query := [each for each in details.get("parameters", ()) if each["in"] == "query"]:
            fields = {each["name"]: each["schema"] for each in query}
            required = [each["name"] for each in query if each.get("required")]
            yield f"  query {shape({'properties': fields, 'required': required}, is_input=True)}"
        if body := _body(details.get("requestBody", {}), is_input=True):
            yield f"  takes {body}"
        for status, response in details["responses"].items():
            yield f"  {status} {_body(response)}".rstrip()


def facts(lines):
    """The path to each route, status, field and choice, and apart from those, to each required input."""
    found, required = set(), set()
    for line in lines:
        if not line.startswith(" "):
            route = line
            found.add((route,))
            continue
        part, _, fields = line.strip().partition(" ")
        path = (route, part)
        found.add(path)
        parents = []
        for token in re.findall(r"\(.*?\)|\w+|[^\s,]", fields):
            if token in "{[":
                parents.append(path := (*path, token))
            elif token in "}]":
                path = parents.pop()[:-1]
            elif token == "!":
                required.add(path)
            elif token.startswith("("):
                found |= {(*path, "=", choice) for choice in token[1:-1].split("|")}
            else:
                found.add(path := (*parents[-1], token))
    return found, required


def broken(contract, api):
    (promised, was_required), (present, required) = facts(contract), facts(api)
    # What is new may have required parts, but a call or an object that was promised may not gain one.
    demanded = {path for path in required - was_required if _owner(path) in promised}
    return (promised - present) | demanded


def _owner(path):
    """The field that holds this one, or its route."""
    names = [place for place, step in enumerate(path[:-1]) if place > 1 and step not in "{["]
    return path[: names[-1] + 1] if names else path[:1]


def test_the_api_is_as_promised():
    assert broken(CONTRACT.read_text("utf-8").splitlines(), described()) == set()


@pytest.mark.parametrize(
    ("route", "takes", "kept"),
    [
        ("POST /a add", "{tags[{end, kind(b|a)}], name!}", True),
        ("POST /a add", "{name, tags[{kind(a|b|c), end, more}], note{text!}}", True),
        ("POST /b add", "{name!, tags[{kind(a|b), end}]}", False),
        ("POST /a add", "{name!, tags[{kind(a|b)}], end}", False),
        ("POST /a add", "{name!, tags[{kind(a), end}]}", False),
        ("POST /a add", "{name!, tags[{kind(a|b), end!}]}", False),
        ("POST /a add", "{name!, tags[{kind(a|b), end}], note!}", False),
    ],
)
def test_additions_and_order_pass_but_removals_and_new_demands_fail(route, takes, kept):
    contract = ["POST /a add", "  takes {name!, tags[{kind(a|b), end}]}"]
    assert (not broken(contract, [route, f"  takes {takes}", "GET /new new", "  query {q!}"])) == kept
