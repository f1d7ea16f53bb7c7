"""Translation for code that imports no Django. It is English until the site hands over its own functions."""

from collections.abc import Callable
from gettext import NullTranslations

_gettext: Callable[[str], str] = NullTranslations().gettext
_ngettext: Callable[[str, str, int], str] = NullTranslations().ngettext
_number: Callable[[int], str] = "{:,}".format


def use(
    gettext: Callable[[str], str], ngettext: Callable[[str, str, int], str], number: Callable[[int], str]
) -> None:
    global _gettext, _ngettext, _number
    _gettext, _ngettext, _number = gettext, ngettext, number


def gettext(message: str) -> str:
    return _gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _ngettext(singular, plural, count)


def grouped(number: int) -> str:
    """100,000, or 100.000 in Portuguese."""
    return _number(number)


def gettext_noop(message: str) -> str:
    """Marks a constant for the catalogue. Pass it to `gettext` where it is shown."""
    return message
