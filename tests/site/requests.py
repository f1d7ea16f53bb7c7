"""Bodies made from the API's OpenAPI schema: one that passes, and many that are wrong in one place."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.site.routes import openapi

_HUGE = 10**30
#: By the type that is wanted: another type, and what is of the right one but cannot be stored or meant.
_BAD = {
    "string": [["x"], "", "a\x00\ud800", "9" * 300],
    "integer": ["x", -1, 2**31, _HUGE],
    "number": ["x", float("nan"), float("inf"), -1, _HUGE],
    "boolean": ["x"],
    "array": ["x", [None]],
    "object": ["x", None],
}


def _resolved(schema):
    if "$ref" in schema:
        return _resolved(openapi()["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    choices = schema.get("anyOf") or schema.get("allOf")
    return _resolved(choices[0]) if choices else schema


def _is_file(schema):
    return schema.get("format") == "binary" or "contentMediaType" in schema


def example(schema):
    """The least that passes validation, so that a request gets as far as the check of its role."""
    schema = _resolved(schema)
    if _is_file(schema):
        return SimpleUploadedFile("a.csv", b"a,b\n1,2\n")
    if "properties" in schema:
        return {name: example(schema["properties"][name]) for name in schema.get("required", ())}
    if "prefixItems" in schema:
        return [example(each) for each in schema["prefixItems"]]
    return {
        "string": "labeling",
        "integer": 1,
        "number": 1,
        "boolean": True,
        "array": [],
        "object": {"a": 1},
    }[schema["type"]]


def bad_examples(schema):
    schema = _resolved(schema)
    if _is_file(schema):
        yield from ["x", SimpleUploadedFile("a.csv", b""), SimpleUploadedFile("a.xlsx", b"PK\x03\x04\x00")]
        return
    yield from ["x"] if "enum" in schema else _BAD[schema["type"]]
    for name, field in schema.get("properties", {}).items():
        for value in bad_examples(field):
            yield example(schema) | {name: value}
    if "items" in schema:
        yield from ([value] for value in bad_examples(schema["items"]))
    for value in bad_examples(schema["prefixItems"][0]) if "prefixItems" in schema else ():
        yield [value] * len(schema["prefixItems"])
    if isinstance(values := schema.get("additionalProperties"), dict):
        yield from ({str(key): example(values)} for key in _BAD["string"] + _BAD["integer"])
        yield from ({"1": value} for value in bad_examples(values))


def body_of(details):
    """The argument of `api` that takes the operation's body, and the body's schema."""
    for media_type, content in details.get("requestBody", {}).get("content", {}).items():
        return "json" if media_type == "application/json" else "data", content["schema"]
    return None, None


def good_body(details):
    argument, schema = body_of(details)
    return {argument: example(schema)} if argument else {}
