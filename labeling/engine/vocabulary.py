"""Usual names of columns, the kinds of value that each takes, and the subjects that they describe."""

import tomllib
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labeling.engine import text
from labeling.engine.kinds import KINDS
from labelwright.errors import LabelwrightError

_BUILT_IN = [Path(__file__).with_name("words") / name for name in ("attributes.toml", "subjects.toml")]


@dataclass
class Vocabulary:
    """Names are English, in the spelling of `text.key`."""

    kinds: dict[str, set[str]] = field(default_factory=dict)
    """Every attribute, and the kinds of value that it takes: none, if that is unknown."""
    subjects: dict[str, set[str]] = field(default_factory=dict)
    """Each subject's usual attributes."""
    of_kind: dict[str, list[str]] = field(default_factory=dict)
    """The names that take each kind of value, in the order of the files."""
    _written: dict[str, str] = field(default_factory=dict)
    _portuguese: dict[str, list[tuple[str, set[str]]]] = field(default_factory=dict)
    _english: dict[str, list[str]] = field(default_factory=dict)

    def label(self, name: str, language: str, kinds: Set[str] = frozenset()) -> str | None:
        """How to write a name for a column of these kinds; None if it has no Portuguese."""
        if language == "en":
            return self._written.get(name, name)
        choices = self._portuguese.get(name, [])
        return max(choices, key=lambda choice: bool(choice[1] & kinds))[0] if choices else None

    def english(self, portuguese: str) -> list[str]:
        return self._english.get(text.key(portuguese), [])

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


def load(extensions: Sequence[Path] = ()) -> Vocabulary:
    vocabulary = Vocabulary()
    for path in (*_BUILT_IN, *extensions):
        content = _read(path)
        for kinds, names in content.get("attributes", {}).items():
            if unknown := set(kinds.split()) - KINDS:
                raise _bad(path, f"{min(unknown)!r} is not one of the kinds {', '.join(sorted(KINDS))}")
            for english, portuguese in _strings(names, path, f"attributes.{kinds}").items():
                vocabulary._add(english, portuguese or english, set(kinds.split()))
        for subject, listed in _strings(content.get("subjects", {}), path, "subjects").items():
            names = filter(None, (subject, *map(str.strip, listed.split(","))))
            usual = vocabulary.subjects.setdefault(text.key(subject), set())
            usual.update(vocabulary._add(name, "", set()) for name in names)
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
