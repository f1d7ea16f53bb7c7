"""Finds the forms and buttons that post, in a page's HTML, and fills them in as a person might."""

import json
from dataclasses import dataclass
from urllib.parse import urljoin

from django.core.files.uploadedfile import SimpleUploadedFile
from selectolax.lexbor import LexborHTMLParser

from tests.support.site import HTMX

_TABLE = b"town,price\nBergen,$3.50\nQuito,$4.25\n"


@dataclass
class Post:
    page: str
    url: str
    fields: list
    files: list
    headers: dict

    def send(self, client):
        data = {name: SimpleUploadedFile("more.csv", _TABLE) for name in self.files}
        for name, value in self.fields:
            data.setdefault(name, []).append(value)
        return client.post(
            self.url, data, headers={"Referer": f"http://testserver{self.page}", **self.headers}
        )


def posts_in(page, html):
    """One for each button of each form, and for each button that posts by itself."""
    tree = LexborHTMLParser(html)
    for form in tree.css("form[method=post], form[hx-post]"):
        own = form.attributes
        files = [field.attributes["name"] for field in form.css("input[type=file][name]")]
        for button in form.css("button:not([type=button]):not([hx-post])") or [None]:
            pressed = button.attributes if button else {}
            url = pressed.get("formaction") or own.get("hx-post") or own.get("action") or ""
            fields = [
                *_fields(form),
                *[(pressed.get("name"), pressed.get("value") or "")] * ("name" in pressed),
            ]
            yield Post(page, urljoin(page, url), fields, files, HTMX if "hx-post" in own else {})
    for button in tree.css("button[hx-post]"):
        yield Post(page, urljoin(page, button.attributes["hx-post"]), _values(button), [], HTMX)


def fragments_in(page, html):
    return [urljoin(page, node.attributes["hx-get"]) for node in LexborHTMLParser(html).css("[hx-get]")]


def _values(button):
    return list(json.loads(button.attributes.get("hx-vals") or "{}").items())


def _fields(form):
    for field in form.css("input[name], textarea[name], select[name]"):
        own = field.attributes
        kind = own.get("type")
        if "disabled" in own or kind == "file" or (kind in {"checkbox", "radio"} and "checked" not in own):
            continue
        if field.tag == "select":
            option = field.css_first("option[selected]") or field.css_first("option")
            value = option.attributes.get("value", option.text()) if option else ""
        else:
            value = field.text() if field.tag == "textarea" else own.get("value", "on" * (kind == "checkbox"))
        yield own["name"], value or ("typed" if "required" in own else "")
