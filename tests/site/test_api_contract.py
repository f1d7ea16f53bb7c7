"""The API's routes, statuses and field names are promised: `api_contract.txt` may only gain some."""

from pathlib import Path

from tests.site.routes import openapi, operations

CONTRACT = Path(__file__).with_name("api_contract.txt")


def shape(schema):
    """Such as `{id, name, columns[{name, type}]}`. A field's choices follow it as `(a|b)`."""
    if "$ref" in schema:
        return shape(openapi()["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    if choices := schema.get("anyOf") or schema.get("allOf"):
        return "".join(map(shape, choices))
    if "enum" in schema:
        return f"({'|'.join(schema['enum'])})"
    if "items" in schema:
        return f"[{shape(schema['items'])}]"
    fields = [name + shape(field) for name, field in schema.get("properties", {}).items()]
    return "{" + ", ".join(fields) + "}" if fields else ""


def _body(message):
    return "".join(shape(content["schema"]) for content in message.get("content", {}).values())


def described():
    for name, method, path, details in sorted(operations(), key=lambda each: (each[2], each[1])):
        query = "&".join(each["name"] for each in details.get("parameters", ()) if each["in"] == "query")
        yield f"{method.upper()} {path}{'?' * bool(query)}{query} {name}"
        if body := _body(details.get("requestBody", {})):
            yield f"  takes {body}"
        for status, response in details["responses"].items():
            yield f"  {status} {_body(response)}".rstrip()


def test_the_api_is_as_promised():
    assert list(described()) == CONTRACT.read_text("utf-8").splitlines()
