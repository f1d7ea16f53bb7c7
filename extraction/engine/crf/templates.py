"""Feature templates: reads their file, and turns elements into the names of their features."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources

from extraction.engine.kinds import kind_of
from labelwright.errors import LabelwrightError
from labelwright.translation import gettext as _

_LONGEST = 200
_TOKEN = re.compile(r"\d+|[^\W\d]+|[^\w\s]")
_REPEATED = re.compile(r"(.)(?=\1)", re.DOTALL)
_LINE = re.compile(r"(?:([+-]\d{1,2})\s+)?(\S+)\s*(.*)")
_CASE_CHANGE = re.compile(r"(?<=[a-zà-ÿ])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NAME_WORD = re.compile(r"[^\W\d_]+|\d+")

_Reader = Callable[[str], Iterable[object]]


class _Shapes(dict[int, str]):
    def __missing__(self, point: int) -> str:
        c = chr(point)
        self[point] = "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c
        return self[point]


_SHAPES = _Shapes()


def shape(text: str) -> str:
    return _REPEATED.sub("", text.translate(_SHAPES))


def name_words(name: str) -> list[str]:
    """The words of a field's name, however it is written: listPrice, LIST_PRICE or "List price:"."""
    return _NAME_WORD.findall(_CASE_CHANGE.sub(" ", name[:_LONGEST]).lower())


def _mix(text: str) -> list[str]:
    kinds = text.translate(_SHAPES)
    return [f"{kind}{-(-4 * kinds.count(kind) // (len(text) or 1))}" for kind in "9Xx"]


_OF_TEXT: dict[str, _Reader] = {
    "shape": lambda text: [shape(text[:60])[:12]],
    "word-shapes": lambda text: shape(text[:60]).split()[:8],
    "words": lambda text: _TOKEN.findall(text.lower())[:30],
    "first-word": lambda text: text.lower().split(None, 1)[:1],
    "last-word": lambda text: text.lower().rsplit(None, 1)[-1:],
    "length": lambda text: [len(text).bit_length()],
    "word-count": lambda text: [min(len(text.split()), 8)],
    "digit-count": lambda text: [min(text.translate(_SHAPES).count("9"), 14)],
    "mix": _mix,
    "kind": lambda text: [kind_of(text)],
}
_OF_PATH: dict[str, _Reader] = {
    "tag": lambda path: [path.rpartition("/")[2]] if path else [],
    "path": lambda path: [path] if path else [],
}
_OF_KEY: dict[str, _Reader] = {"key-words": name_words}
_NAMES = [*_OF_TEXT, "prefix", "suffix", "pattern", *_OF_PATH, *_OF_KEY]


@dataclass(frozen=True)
class Template:
    offset: int
    part: str
    """The attribute of an Element that it reads."""
    read: _Reader
    name: str


def parse_templates(text: str) -> tuple[Template, ...]:
    templates = []
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if (found := _LINE.fullmatch(line.strip())) and not found[2].startswith("#"):
            offset, name = int(found[1] or 0), found[2]
            argument = found[3] if name == "pattern" else found[3].partition("#")[0].strip()
            try:
                templates.append(Template(offset, *_reader(name, argument), f"{offset} {name} {argument}"))
            except (ValueError, re.error) as error:
                raise LabelwrightError(
                    _("Line %(line)d of the feature templates: %(cause)s.") % {"line": number, "cause": error}
                ) from error
    if not templates:
        raise LabelwrightError(_("The file of feature templates holds no template."))
    return tuple(templates)


def _reader(name: str, argument: str) -> tuple[str, _Reader]:
    if name == "pattern":
        if not argument:
            raise ValueError(_("pattern needs a regular expression"))
        search = re.compile(argument).search
        return "text", lambda text: [""] if search(text) else []
    if name in ("prefix", "suffix"):
        if not argument.isdecimal() or not int(argument):
            raise ValueError(_("%(name)s needs a number of characters, as in “%(name)s 3”") % {"name": name})
        part = slice(int(argument)) if name == "prefix" else slice(-int(argument), None)
        return "text", lambda text: [text[part].lower()]
    for attribute, readers in (("text", _OF_TEXT), ("path", _OF_PATH), ("key", _OF_KEY)):
        if name in readers:
            if argument:
                raise ValueError(_("%(name)s takes no argument") % {"name": name})
            return attribute, readers[name]
    raise ValueError(
        _("“%(name)s” is no template; the templates are %(names)s")
        % {"name": name, "names": ", ".join(_NAMES)}
    )


@cache
def default_templates() -> tuple[Template, ...]:
    return parse_templates(resources.files(__package__).joinpath("features.txt").read_text("utf-8"))


def feature_names(templates: Sequence[Template], value: str) -> list[str]:
    """The features that templates find in one text, path or key."""
    value = value[:_LONGEST]
    return [f"{template.name}={found}" for template in templates for found in template.read(value)]
