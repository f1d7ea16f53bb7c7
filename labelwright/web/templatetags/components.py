"""The small parts that every page is built from."""

import secrets
from decimal import Decimal
from typing import Any

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.safestring import SafeString

from labelwright.files.limits import FILE_SIZE
from labelwright.web.repeats import FORM_ID

register = template.Library()


@register.simple_tag(takes_context=True)
def form_tokens(context: template.Context) -> SafeString:
    """For every form that posts: Django's CSRF token, and the id by which it is known if it comes twice."""
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<input type="hidden" name="{}" value="{}">',
        context.get("csrf_token", ""),
        FORM_ID,
        secrets.token_hex(16),
    )


@register.simple_tag
def bar(share: float, weak: bool = False) -> SafeString:
    """A share from 0 to 1, as SVG since the Content-Security-Policy forbids a style attribute."""
    return format_html(
        '<svg class="bar{}" aria-hidden="true"><rect class="track" width="100%" height="100%" rx="3"/>'
        '<rect class="fill" width="{}%" height="100%" rx="3"/></svg>',
        " weak" if weak else "",
        f"{100 * min(max(share or 0, 0), 1):.1f}",
    )


@register.filter
def score(share: float | None) -> str:
    """0.812 as ".81", or as "0,81" where decimals take a comma."""
    if share is None:
        return "–"
    text = number_format(f"{_short_of_one(share):.2f}")
    return text.removeprefix("0") if "." in text else text


@register.filter
def threshold(share: float) -> str:
    """As it was given, since rounding would name other rows."""
    return number_format(Decimal(repr(share)).normalize())


@register.filter
def digits(number: float | None) -> str:
    """A count whole, and a share to three significant digits, however small."""
    if number is None:
        return "–"
    return number_format(Decimal(f"{number:.3g}") if number % 1 else int(number), force_grouping=True)


@register.filter
def percent(share: float | None) -> str:
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.01 else f"{_short_of_one(share):.0%}"


def _short_of_one(share: float) -> float:
    """What is nearly all must not be shown as all."""
    return min(share, 0.99) if share < 1 - 1e-9 else share


@register.inclusion_tag("components/dropzone.html")
def dropzone(title: str, hint: str, name: str = "files", multiple: bool = True) -> dict[str, Any]:
    """A file input that takes drops and submits its form at once."""
    limit = {"bytes": FILE_SIZE.value, "refusal": str(FILE_SIZE.refusal())}
    return {"title": title, "hint": hint, "name": name, "multiple": multiple, "limit": limit}


@register.inclusion_tag("components/copy.html")
def to_copy(secret: str) -> dict[str, Any]:
    """A token or a link, with a button that copies it."""
    return {"secret": secret, "only_here": secret.startswith("http") and not settings.PUBLIC_ORIGIN}


@register.simple_tag
def icon(name: str) -> SafeString:
    """One of the symbols in icons.svg."""
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>',
        static("labelwright/icons.svg"),
        name,
    )
