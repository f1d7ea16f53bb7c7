"""Which spellings stand for one value: for a column's allowed values, and as merges to propose."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import NamedTuple

from rapidfuzz.distance import OSA

from labelwright.values.denials import holds_denial, is_denied
from labelwright.values.text import fold, words

#: A match at least this good is taken with nobody to ask.
CLEAR = 0.7
# As often another value: nothing in a column tells West Virginia and Virginia from Pearl White and White.
_LIKELY = 0.65
_UNCLEAR = 0.6
_MOST_SPELLINGS, _MOST_VALUES = 5000, 500
_MUCH_RARER = 3
_MOST_WORDS = 6
_VOWELS = set("aeiouy")
_HEDGES = {"or", "ou", "like", "except", "almost", "was", "quase", "tipo", "exceto"}


class Reason(Enum):
    SAME = "the same but for case, accents, punctuation or word order"
    TYPO = "a small difference in spelling"
    SHORT = "a short form"
    PHRASE = "a phrase that holds it"
    MEANING = "the same meaning"


class Match(NamedTuple):
    score: float
    value: str
    reason: Reason


class Merge(NamedTuple):
    spelling: str
    value: str
    reason: Reason
    score: float
    count: int  # type: ignore[assignment]


class Spellings:
    """Known spellings, each with the value that it stands for."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._exact = dict(pairs)
        self._by_key: dict[str, set[str]] = defaultdict(set)
        # Every kind of match shares a word or a first letter, so few are compared.
        self._near: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for spelling, value in self._exact.items():
            parts = _words(spelling)
            for key in _keys(parts):
                self._by_key[key].add(value)
            for handle in {*parts, *(part[0] for part in parts[:1])}:
                self._near[handle].append((parts, value))

    def likely_match(self, text: str) -> Match | None:
        """The one value that the text may well stand for. Its score says whether that is clear."""
        if text in self._exact:
            return Match(1, self._exact[text], Reason.SAME)
        found = self.matches(text)
        if not found or found[0].score < _LIKELY:
            return None
        best, *others = found
        is_alone = not others or others[0].score < (1 if best.reason is Reason.SAME else _LIKELY)
        return best if is_alone else None

    def matches(self, text: str) -> list[Match]:
        """One for each value that is like the text, best first."""
        parts = _words(text)
        found = {
            value: Match(1, value, Reason.SAME) for key in _keys(parts) for value in self._by_key.get(key, ())
        }
        if not parts or len(parts) > 2 * _MOST_WORDS:
            return list(found.values())
        held: dict[str, set[str]] = {}
        for handle in {*parts, parts[0][0]}:
            for known, value in self._near.get(handle, ()):
                score, reason = _similarity(text, parts, known)
                if score > (found[value].score if value in found else 0):
                    found[value] = Match(score, value, reason)
                if reason is Reason.PHRASE and score:
                    held[value] = set(known)
        # "Light blue metallic" holds both "blue" and "light blue", and means the longer.
        within = {value for value, own in held.items() if any(own < other for other in held.values())}
        kept = (match for match in found.values() if match.value not in within or match.score == 1)
        return sorted(kept, key=lambda match: (-match.score, match.value))


def ranked_merges(
    counts: Mapping[str, int], synonyms: Callable[[str], Iterable[str]] = lambda _: ()
) -> list[Merge]:
    """Of a column's distinct texts, each into a commoner one; surest first. Different numbers never merge."""
    # Of equally common spellings, "Ford" is kept before "FORD" and "ford".
    ranked = sorted(
        counts, key=lambda text: (-counts[text], text.isupper() or text.islower(), len(text), text)
    )
    ranks = {text: rank for rank, text in enumerate(ranked[:_MOST_SPELLINGS])}
    known = Spellings((text, text) for text in ranked[:_MOST_VALUES])
    by_words = {fold(text): text for text in reversed(ranked[:_MOST_VALUES])}
    merges: dict[str, Merge] = {}
    for text, rank in ranks.items():
        alike = (by_words.get(fold(word)) for word in synonyms(text))
        found = [*known.matches(text), *(Match(0.5, value, Reason.MEANING) for value in alike if value)]
        for match in sorted(found, key=lambda match: (-match.score, ranks[match.value])):
            is_rarer = match.reason is not Reason.TYPO or counts[match.value] >= _MUCH_RARER * counts[text]
            if (
                ranks[match.value] < rank
                and is_rarer
                and _numbers(_words(text)) == _numbers(_words(match.value))
            ):
                value = merges[match.value].value if match.value in merges else match.value
                merges[text] = Merge(text, value, match.reason, match.score, counts[text])
                break
    # "Chevy" may be commoner than "Chevrolet". But so may "Mini" than "Minivan", so this is never clear.
    for text in (text for text in ranked[:_MOST_VALUES] if text not in merges):
        longer = (m for m in known.matches(text) if m.reason is Reason.SHORT and m.score >= _LIKELY)
        if value := min(
            (each.value for each in longer if each.value not in merges), key=ranked.index, default=""
        ):
            merges[text] = Merge(text, value, Reason.SHORT, _UNCLEAR, counts[text])
    return sorted(merges.values(), key=lambda merge: (-merge.score, -merge.count, merge.spelling))


def _words(text: str) -> list[str]:
    """A sign that ends a word is part of it, as in A+, B- and C#."""
    signs = re.findall(r"(?<=[^\W\d])[-+#]+(?!\w)|(?<!\w)[-<>≤≥](?=\s?\d)|(?<=\d)\+", text)
    return [*words(text), *signs] if len(text) <= 12 else words(text)


def _numbers(parts: list[str]) -> list[str]:
    return [part for part in parts if not part[0].isalpha()]


def _keys(parts: list[str]) -> set[str]:
    """Numbers keep their order, and stay apart: "4 x 2" is not "2 x 4", nor "1 2" "12"."""
    numbers = " ".join(_numbers(parts))
    letters = [part for part in parts if part[0].isalpha()]
    return {f"{''.join(letters)}|{numbers}", f"{''.join(sorted(letters))}|{numbers}"} if parts else set()


def _similarity(text: str, parts: list[str], known: list[str]) -> tuple[float, Reason]:
    starts = [at for at in range(len(parts)) if parts[at : at + len(known)] == known]
    if starts and len(parts) > len(known):
        return _phrase_score(text, parts, known, starts[0]), Reason.PHRASE
    if _numbers(parts) != _numbers(known):
        return 0, Reason.SAME
    typo, short = _typo_score(parts, known), _short_score(text, parts, known)
    return (typo, Reason.TYPO) if typo > short else (short, Reason.SHORT)


def _phrase_score(text: str, parts: list[str], known: list[str], start: int) -> float:
    """Not "4x4 2" for "4x4", "A+" for "A", nor "not clean" for "clean"."""
    after = parts[start + len(known) :]
    if after and not after[0][0].isalpha() and not (known[-1][0].isalpha() and after[0][0].isdecimal()):
        return 0
    before = " ".join(parts[:start]) + " "
    if holds_denial(text, portuguese=False) or is_denied(
        f"{before}x", len(before), len(before) + 1, portuguese=False
    ):
        return 0
    is_likely = len(parts) <= _MOST_WORDS and len("".join(known)) > 2 and _HEDGES.isdisjoint(parts)
    return _LIKELY if is_likely else 0.4


def _typo_score(parts: list[str], known: list[str]) -> float:
    written, value = "".join(parts), "".join(known)
    shorter = min(len(written), len(value))
    distance = OSA.distance(written, value, score_cutoff=2)
    if shorter < 4 or written[0] != value[0] or distance > (2 if shorter >= 7 else 1):
        return 0
    changed = [{a, b} for a, b in zip(written, value, strict=False) if a != b]
    is_swap = len(written) == len(value) and len(changed) == 1
    # Iran and Iraq, Maria and Mario, Austria and Australia are no slips of the hand. Gray for grey is.
    if (is_swap and written[-1] != value[-1]) or (distance == 2 and shorter < 10):
        return 0.45
    if is_swap and not changed[0] <= _VOWELS:
        return _LIKELY if shorter > 4 else 0.45  # Iceland and Ireland
    # Hypertension and hypotension, Paris and parish, Class II and Class III.
    ends_otherwise = value == written[:-1] or written == value[:-1]
    is_plural = f"{written}s" == value or f"{value}s" == written
    in_short_word = any(len(word) < 3 for word in set(parts) ^ set(known))
    return _LIKELY if distance == 2 or (ends_otherwise and not is_plural) or in_short_word else 0.85


def _short_score(text: str, parts: list[str], known: list[str]) -> float:
    written, value = "".join(parts), "".join(known)
    if len(written) >= len(value) or not written.isalpha():
        return 0
    if len(written) > 3 and any(known[at : at + len(parts)] == parts for at in range(len(known))):
        return _LIKELY  # Mercedes for Mercedes-Benz, but York for New York
    stem = re.sub(r"(?<=\w{4})(?:y|ie)$", "", written)  # Chevy
    if value.startswith(stem) and len(stem) >= 3:
        # Niger is no short form of Nigeria.
        if len(value) - len(stem) <= 2 or (len(stem) == 3 and not text.endswith(".")):
            return 0.5
        # A dot or a pet ending shows that a word was cut. Mini may be all of one.
        return 0.75 if text.endswith(".") or not value.startswith(written) else _LIKELY
    if len(known) > 1 and written == "".join(part[0] for part in known):
        return _LIKELY
    if text.isupper() and 1 < len(written) <= 4 and re.match(".*".join(written), value):
        return 0.6  # VW
    return 0
