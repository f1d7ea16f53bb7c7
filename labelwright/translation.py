"""Translation for code that imports no Django. It is English until the site hands over its own functions."""

from collections.abc import Callable
from gettext import NullTranslations

_gettext: Callable[[str], str] = NullTranslations().gettext
_ngettext: Callable[[str, str, int], str] = NullTranslations().ngettext


def use(gettext: Callable[[str], str], ngettext: Callable[[str, str, int], str]) -> None:
    global _gettext, _ngettext
    _gettext, _ngettext = gettext, ngettext


def gettext(message: str) -> str:
    return _gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _ngettext(singular, plural, count)


def gettext_noop(message: str) -> str:
    """Marks a constant for the catalogue. Pass it to `gettext` where it is shown."""
    return message
