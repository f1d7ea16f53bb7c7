"""Usual names of columns, the values that each takes, and the subjects that they describe."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from labelwright import environment
from labelwright.errors import LabelwrightError
from labelwright.learning.names import text
from labelwright.learning.names.kinds import KINDS

_WORDS = Path(__file__).with_name("words")
_BUILT_IN = ("attributes.toml", "export_attributes.toml", "subjects.toml", "exports.toml")


class Range(NamedTuple):
    least: float
    most: float
    has_decimals: bool


@dataclass(eq=False)
class Vocabulary:
    """Names are English, in the spelling of `text.key`. Runs share it, so none may change it."""

    kinds: dict[str, set[str]] = field(default_factory=dict)
    """Every attribute, and the kinds of value that it takes: none, if that is unknown."""
    subjects: dict[str, list[str]] = field(default_factory=dict)
    """Each subject, then its usual attributes in their usual order."""
    titles: dict[str, list[str]] = field(default_factory=dict)
    """Other words for a subject."""
    of_kind: dict[str, list[str]] = field(default_factory=dict)
    """The names that take each kind of value, in the order of the files."""
    ranges: dict[str, Range] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)
    dependencies: dict[str, list[list[set[str]]]] = field(default_factory=dict)
    """For each kind of dependency its patterns, each with the names that can take each part."""
    exports: set[str] = field(default_factory=set)
    """The subjects of exports.toml, whose columns keep to an order far more than others do."""
    abbreviations: dict[str, str] = field(default_factory=dict)
    parts: dict[str, list[str]] = field(default_factory=dict)
    _synonyms: dict[str, str] = field(default_factory=dict)
    _written: dict[str, str] = field(default_factory=dict)
    _portuguese: dict[str, list[tuple[str, set[str]]]] = field(default_factory=dict)
    _english: dict[str, list[str]] = field(default_factory=dict)

    def label(self, name: str, language: str, kinds: Set[str] = frozenset()) -> str | None:
        """How to write a name for a column of these kinds; None if it has no Portuguese."""
        if language == "en":
            return self._written.get(name, name)
        choices = self._portuguese.get(name, [])
        return max(choices, key=lambda choice: bool(choice[1] & kinds))[0] if choices else None

    def is_column(self, name: str) -> bool:
        """A table of films may have a column "film", but no bank statement has a column "bank statement"."""
        return name not in self.exports or name in self.uses

    @cached_property
    def uses(self) -> Counter[str]:
        """How many subjects have each name."""
        return Counter(name for usual in self.subjects.values() for name in usual[1:])

    def labels(self, language: str) -> list[str]:
        """Every name as it is written, the most used first."""
        names = sorted(filter(self.is_column, self.kinds), key=lambda name: -self.uses[name])
        return list(dict.fromkeys(filter(None, (self.label(name, language) for name in names))))

    def english(self, portuguese: str) -> list[str]:
        return self._english.get(text.key(portuguese), [])

    def meaning(self, label: str) -> str:
        """The name that a label spells, in either language; empty if there is none."""
        name = self.expanded(text.key(label))
        name = self._synonyms.get(name, name)
        return name if name in self.kinds else next(iter(self.english(label)), "")

    def expanded(self, words: str) -> str:
        return " ".join(self.abbreviations.get(word.rstrip("."), word) for word in words.split())

    def _add(self, english: str, portuguese: str, kinds: set[str]) -> str:
        name = text.key(english)
        self._written.setdefault(name, english)
        self.kinds.setdefault(name, set()).update(kinds)
        for kind in kinds:
            self.of_kind.setdefault(kind, []).append(name)
        if portuguese:
            self._portuguese.setdefault(name, []).append((portuguese, kinds))
            if name not in self._english.setdefault(text.key(portuguese), []):
                self._english[text.key(portuguese)].append(name)
        return name


def configured() -> list[Path]:
    """The operator's own files."""
    return [Path(path).expanduser() for path in environment.words("LABELWRIGHT_VOCABULARY")]


def load(extensions: Sequence[Path] = ()) -> Vocabulary:
    return _load(tuple((path, _read(path)) for path in extensions))


@lru_cache(maxsize=2)
def _load(extensions: Sequence[tuple[Path, str]]) -> Vocabulary:
    vocabulary = Vocabulary()
    for path, source in (*((_WORDS / name, _read(_WORDS / name)) for name in _BUILT_IN), *extensions):
        _extend(vocabulary, _parse(source, path), path)
    vocabulary.exports.update(_built_in("exports")["subjects"])
    values, words = _built_in("values"), _built_in("synonyms")
    vocabulary.abbreviations.update(words["abbreviations"])
    vocabulary.parts.update({name: _split(parts) for name, parts in words["parts"].items()})
    for name, others in words["synonyms"].items():
        vocabulary._synonyms.update(dict.fromkeys(_split(others), name))
    for name, written in _by_name(values["ranges"]):
        least, most = written.split("..")
        vocabulary.ranges[name] = Range(float(least), float(most), "." in least)
    vocabulary.examples.update(_by_name(values["examples"]))
    for kind, patterns in _built_in("dependencies").items():
        vocabulary.dependencies[kind] = [
            [set(part.split(" | ")) for part in re.split(" [-<*+=/] ", pattern)] for pattern in patterns
        ]
    return vocabulary


def _built_in(name: str) -> dict[str, Any]:
    return tomllib.loads(_read(_WORDS / f"{name}.toml"))


def _extend(vocabulary: Vocabulary, content: dict[str, Any], path: Path) -> None:
    for kinds, names in content.get("attributes", {}).items():
        if unknown := set(kinds.split()) - KINDS:
            raise _bad(path, f"{min(unknown)!r} is not one of the kinds {', '.join(sorted(KINDS))}")
        for english, portuguese in _strings(names, path, f"attributes.{kinds}").items():
            vocabulary._add(english, portuguese or english, set(kinds.split()))
    for subject, listed in _strings(content.get("subjects", {}), path, "subjects").items():
        added = [vocabulary._add(name, "", set()) for name in (subject, *_split(listed))]
        vocabulary.subjects[added[0]] = list(dict.fromkeys(vocabulary.subjects.get(added[0], []) + added))
    for subject, listed in _strings(content.get("titles", {}), path, "titles").items():
        vocabulary.titles.setdefault(text.key(subject), []).extend(_split(listed))


def _split(listed: str) -> list[str]:
    return list(filter(None, map(str.strip, listed.split(","))))


def _by_name(entries: dict[str, str]) -> Iterator[tuple[str, str]]:
    return ((name, entry) for names, entry in entries.items() for name in _split(names))


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise _bad(path, str(error.strerror)) from error
    except ValueError as error:
        raise _bad(path, f"it is not TOML in UTF-8 ({error})") from error


def _parse(source: str, path: Path) -> dict[str, Any]:
    try:
        content = tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise _bad(path, f"it is not TOML in UTF-8 ({error})") from error
    for section, entries in content.items():
        if section not in ("attributes", "subjects", "titles") or not isinstance(entries, dict):
            raise _bad(path, f"it may hold only [subjects], [titles] and [attributes.KIND], not {section!r}")
    return content


def _strings(entries: Any, path: Path, section: str) -> dict[str, str]:
    if not isinstance(entries, dict) or not all(k.strip() and isinstance(v, str) for k, v in entries.items()):
        raise _bad(path, f'[{section}] must be a section of lines like name = "text"')
    return entries


def _bad(path: Path, cause: str) -> LabelwrightError:
    return LabelwrightError(
        f"The vocabulary {path} cannot be used: {cause}. Mend it, or take it out of LABELWRIGHT_VOCABULARY."
    )
