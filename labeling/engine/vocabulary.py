"""Usual names of columns, the kinds of value that each takes, and the subjects that they describe."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labeling.engine import text
from labeling.engine.kinds import KINDS
from labelwright.errors import LabelwrightError

_BUILT_IN = [Path(__file__).with_name("words") / name for name in ("attributes.toml", "subjects.toml")]
_JOINERS = {"of", "in", "per", "de", "do", "da", "por", "em"}


@dataclass
class Attribute:
    label: str
    english: str
    kinds: set[str] = field(default_factory=set)


@dataclass
class Vocabulary:
    """In one language. Attributes are found by `text.key`, and subjects by their English name."""

    language: str
    attributes: dict[str, Attribute] = field(default_factory=dict)
    subjects: dict[str, set[str]] = field(default_factory=dict)
    """The keys of each subject's usual attributes."""
    _names: dict[str, list[str]] = field(default_factory=dict)

    def translate(self, english: str) -> str:
        return self._names.get(english, [english])[0]

    def kinds_of(self, label: str) -> set[str]:
        """An unknown name takes what its head word takes: "list price" is a price. Empty if unknown."""
        words = text.key(label).partition("(")[0].split()
        joiner = next((n for n, word in enumerate(words) if n and word in _JOINERS), len(words))
        head = words[:1] if self.language == "pt" else words[:joiner][-1:]
        for name in (" ".join(words), *head):
            if found := self.attributes.get(name):
                return found.kinds
        return set()

    def _add(self, english: str, portuguese: str, kinds: Sequence[str]) -> None:
        label = (portuguese if self.language == "pt" else english) or english
        self._names.setdefault(english, []).append(label)
        self.attributes.setdefault(text.key(label), Attribute(label, english)).kinds.update(kinds)


def load(language: str, extensions: Sequence[Path] = ()) -> Vocabulary:
    vocabulary = Vocabulary(language)
    files = [(path, _read(path)) for path in (*_BUILT_IN, *extensions)]
    for path, content in files:
        for kinds, names in content.get("attributes", {}).items():
            if unknown := set(kinds.split()) - KINDS:
                raise _bad(path, f"{min(unknown)!r} is not one of the kinds {', '.join(sorted(KINDS))}")
            for english, portuguese in _strings(names, path, f"attributes.{kinds}").items():
                vocabulary._add(english, portuguese, kinds.split())
    for path, content in files:
        for subject, listed in _strings(content.get("subjects", {}), path, "subjects").items():
            usual = vocabulary.subjects.setdefault(subject, set())
            for english in filter(None, (subject, *map(str.strip, listed.split(",")))):
                if english not in vocabulary._names:
                    vocabulary._add(english, "", ())
                usual.update(map(text.key, vocabulary._names[english]))
    return vocabulary


def _read(path: Path) -> dict[str, Any]:
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise _bad(path, str(error.strerror)) from error
    except ValueError as error:
        raise _bad(path, f"it is not TOML in UTF-8 ({error})") from error
    for section, entries in content.items():
        if section not in ("attributes", "subjects") or not isinstance(entries, dict):
            raise _bad(path, f"it may hold only [subjects] and [attributes.KIND], not {section!r}")
    return content


def _strings(entries: Any, path: Path, section: str) -> dict[str, str]:
    if not isinstance(entries, dict) or not all(k.strip() and isinstance(v, str) for k, v in entries.items()):
        raise _bad(path, f'[{section}] must be a section of lines like name = "text"')
    return entries


def _bad(path: Path, cause: str) -> LabelwrightError:
    return LabelwrightError(f"The vocabulary {path} cannot be used: {cause}.")
