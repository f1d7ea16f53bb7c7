"""Follows a source's columns into a later file: by header, else by value, else by form."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from labelwright.later_files import similarity
from labelwright.later_files.sketches import Sketch
from labelwright.later_files.types import free_name, header_in
from labelwright.values.units import unit_in_header

_ALIKE = 0.45
_OTHER_KIND = 0.3
_FEWEST_FOR_A_KIND = 3
_SAME_PLACE = 0.3


class Proof(StrEnum):
    """What shows which column it is."""

    HEADER = "header"
    VALUES = "values"
    #: No other column has values of its form.
    FORM = "form"
    CHOSEN = "chosen"
    #: Nothing does.
    GUESS = "guess"
    #: Its header is a known one, and its values are not like that column's.
    CHANGED = "changed"
    NEW = "new"


@dataclass(frozen=True)
class Followed:
    own: Sketch
    known: Sketch | None
    proof: Proof

    @property
    def is_doubtful(self) -> bool:
        return self.proof in {Proof.GUESS, Proof.CHANGED}

    @property
    def is_renamed(self) -> bool:
        return bool(self.known and self.known.headers and self.own.headers) and not self._has_known_header

    @property
    def _has_known_header(self) -> bool:
        return bool(self.known and _plain(self.own.headers) & _plain(self.known.headers))


@dataclass(frozen=True)
class Following:
    #: In the file's order.
    columns: list[Followed]
    known: Sequence[Sketch]
    #: In the sketches, the places of the rows that both have.
    rows: list[tuple[int, int]]

    @property
    def doubtful(self) -> list[Followed]:
        return [each for each in self.columns if each.is_doubtful]

    @property
    def new(self) -> list[Followed]:
        """One with no value is not worth a word."""
        return [each for each in self.columns if not each.known and each.own.filled]

    @property
    def missing(self) -> list[Sketch]:
        found = {each.known.name for each in self.columns if each.known}
        return [each for each in self.known if each.name not in found and each.filled]

    @property
    def has_moved(self) -> bool:
        places = {each.name: place for place, each in enumerate(self.known)}
        order = [places[each.known.name] for each in self.columns if each.known]
        return order != sorted(order)

    def names(self) -> dict[str, str]:
        """The source's name for each column of the file."""
        names = {each.own.name: each.known.name for each in self.columns if each.known}
        return names | self.names_besides([each.own.name for each in self.columns if not each.known], ())

    def names_besides(self, new: Sequence[str], given: Collection[str]) -> dict[str, str]:
        """For columns that were not followed. One with a known header is that, unless it is `given`."""
        taken = {*given, *(each.name for each in self.known if not header_in(each.name))}
        taken |= {each.known.name for each in self.columns if each.known}
        names: dict[str, str] = {}
        for name in new:
            names[name] = free_name({*taken, *new, *names.values()}) if name in taken else name
        return names

    def with_choices(self, chosen: Mapping[str, str]) -> "Following":
        """A person's word on columns of the file: the name of a known one, or "" for a new one."""
        known, columns = {each.name: each for each in self.known}, []
        chosen = {each.own.name: chosen[each.own.name] for each in self.columns if each.own.name in chosen}
        for each in self.columns:
            if each.own.name in chosen:
                found = known.pop(chosen[each.own.name], None)
                columns.append(Followed(each.own, found, Proof.CHOSEN))
            elif each.known and each.known.name in chosen.values():
                columns.append(Followed(each.own, None, Proof.GUESS))
            else:
                columns.append(each)
        # Of two that were guessed, the one that a choice has displaced takes what that has left.
        left = replace(self, columns=columns).missing
        for place, each in enumerate(columns):
            if each.proof == Proof.GUESS and not each.known and left:
                columns[place] = replace(each, known=left.pop(0))
        return replace(self, columns=columns)


def follow(own: Sequence[Sketch], known: Sequence[Sketch]) -> Following:
    """`known` is in the order of the last file."""
    if not own or not known:
        return Following([Followed(each, None, Proof.NEW) for each in own], known, [])
    rows, kinds = similarity.same_rows(own, known), similarity.kinds(own, known)
    values = similarity.overlap(own, known) + 2 * similarity.agreement(own, known, rows)
    scores = (kinds + similarity.shapes(own, known)) / 2 + values
    # A few rows differ much by chance.
    leads = [0.12 + max(min(len(each.filled), len(known[0].cells)), 1) ** -0.5 for each in own]
    by_values = dict(_leading(scores, leads, range(len(own)), range(len(known))))
    found: dict[int, tuple[int, Proof]] = {}
    for at, to in _by_header(own, known):
        is_swapped = by_values.get(at, to) != to and values[at, by_values[at]] > values[at, to] + 1
        has_enough = min(len(own[at].filled), len(known[to].filled)) >= _FEWEST_FOR_A_KIND
        is_changed = is_swapped or (has_enough and kinds[at, to] < _OTHER_KIND)
        found[at] = to, Proof.CHANGED if is_changed else Proof.HEADER
    for at, each in enumerate(own):
        scores[at, [to for to, other in enumerate(known) if _differ_in_unit(each, other)]] = 0
    for at, to in _leading(scores, leads, *_open(found, own, known)):
        both_have_headers = own[at].headers and known[to].headers
        # Under another header, only the same cells in the same rows are proof: two columns may share values.
        is_proved = values[at, to] > (1.5 if both_have_headers else 0.5)
        found[at] = to, Proof.VALUES if is_proved else Proof.GUESS if both_have_headers else Proof.FORM
    found |= _guesses(scores, own, known, *_open(found, own, known))
    columns = [
        Followed(each, known[found[at][0]], found[at][1]) if at in found else Followed(each, None, Proof.NEW)
        for at, each in enumerate(own)
    ]
    following = Following(columns, known, rows)
    return following if rows else _doubting_moves(following, kinds)


def _doubting_moves(following: Following, kinds: np.ndarray) -> Following:
    """With no row in both files, what looks like a move may be two columns of one kind that have drifted."""
    if not following.has_moved:
        return following
    places = [at for at, each in enumerate(following.columns) if each.proof != Proof.HEADER]
    headed = {each.known.name for each in following.columns if each.known and each.proof == Proof.HEADER}
    rivals = (kinds[:, [each.name not in headed for each in following.known]] > _ALIKE).sum(axis=1)
    columns = list(following.columns)
    for at in places:
        if columns[at].proof in {Proof.FORM, Proof.VALUES} and rivals[at] > 1:
            columns[at] = replace(columns[at], proof=Proof.GUESS)
    return replace(following, columns=columns)


def _by_header(own: Sequence[Sketch], known: Sequence[Sketch]) -> Iterator[tuple[int, int]]:
    """A header that stands twice tells nothing."""
    ours, theirs = _places(own), _places(known)
    pairs = {
        (at[0], theirs[header][0])
        for header, at in ours.items()
        if len(at) == len(theirs.get(header, ())) == 1
    }
    targets = [to for _at, to in pairs]
    return (pair for pair in sorted(pairs) if targets.count(pair[1]) == 1)


def _places(sketches: Sequence[Sketch]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, each in enumerate(sketches):
        for header in _plain(each.headers):
            places.setdefault(header, []).append(place)
    return places


def _plain(headers: Sequence[str]) -> set[str]:
    return {header.casefold().replace("_", "").replace(" ", "") for header in headers}


def _differ_in_unit(one: Sketch, other: Sketch) -> bool:
    if not (one.headers and other.headers):
        return False
    return unit_in_header(one.headers[-1]) != unit_in_header(other.headers[-1])


def _open(
    found: Mapping[int, tuple[int, Proof]], own: Sequence[Sketch], known: Sequence[Sketch]
) -> tuple[list[int], list[int]]:
    taken = {to for to, _proof in found.values()}
    return [at for at in range(len(own)) if at not in found], [
        to for to in range(len(known)) if to not in taken
    ]


def _leading(
    scores: np.ndarray, leads: Sequence[float], own: Collection[int], known: Collection[int]
) -> list[tuple[int, int]]:
    """The pairs that no other comes near. Each that is found is no rival to the rest."""
    left, found = np.zeros_like(scores), list[tuple[int, int]]()
    wanted = np.ix_(np.array(own, int), np.array(known, int))
    left[wanted] = scores[wanted]
    while True:
        count = len(found)
        for at, to in enumerate(left.argmax(axis=1).tolist()):
            if (score := left[at, to]) >= _ALIKE:
                rival = max(np.delete(left[at], to).max(initial=0), np.delete(left[:, to], at).max(initial=0))
                if rival < _ALIKE / 2 or score - rival >= leads[at]:
                    found.append((at, to))
                    left[at], left[:, to] = 0, 0
        if len(found) == count:
            return found


def _guesses(
    scores: np.ndarray, own: Sequence[Sketch], known: Sequence[Sketch], ours: list[int], theirs: list[int]
) -> dict[int, tuple[int, Proof]]:
    """The most alike first, and among about equals the one in the same place."""
    guesses: dict[int, tuple[int, Proof]] = {}
    ranked = sorted((-scores[at, to] - _SAME_PLACE * (at == to), at, to) for at in ours for to in theirs)
    free = set(theirs)
    for _merit, at, to in ranked:
        is_empty = not (own[at].filled and known[to].filled)
        is_only_one = at == to or len(free) == 1 or not (own[at].filled or known[to].filled)
        has_only_a_place = is_only_one and not (own[at].headers and known[to].headers)
        if at not in guesses and to in free and (scores[at, to] >= _ALIKE or (has_only_a_place and is_empty)):
            guesses[at] = to, Proof.GUESS if own[at].filled else Proof.FORM
            free.remove(to)
    return guesses
