"""An ad's text with its tags. Not a template, since any white space between the pieces would show."""

from collections.abc import Iterable

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from annotation.selectors.excerpts import Piece

register = template.Library()


@register.filter
def chip(piece: Piece) -> SafeString:
    if not piece.label:
        return format_html("{}", piece.words)
    classes, caption = f"chip colour-{piece.colour}", Truncator(piece.label).chars(30)
    if piece.meta:
        classes += " meta"
    if piece.differs:
        classes += " differs"
        caption = f"≠ {caption} {_('meta')}" if piece.meta else f"≠ {caption}"
    if piece.suggested:
        caption += " ?"
    return format_html('<mark class="{}">{} <small>{}</small></mark>', classes, piece.words, caption)


@register.filter
def chips(pieces: Iterable[Piece]) -> SafeString:
    return format_html_join("", "{}", ([chip(piece)] for piece in pieces))
