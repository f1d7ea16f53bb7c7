"""Whether a file is a later one of a known source."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from labelwright.later_files.columns import Following, Proof
from labelwright.values.text import fold

_MOST_COLUMNS = 0.6
_PERIODS = re.compile(
    r"jan(uary|eiro)?|feb(ruary)?|fev(ereiro)?|mar(ch|co)?|apr(il)?|abr(il)?|ma[yi]o?|jun(e|ho)?|jul(y|ho)?"
    r"|aug(ust)?|ago(sto)?|sept?(ember)?|set(embro)?|oct(ober)?|out(ubro)?|nov(ember|embro)?|dec(ember)?"
    r"|dez(embro)?|q|v|week|month|new|copy|final|updated?"
)
_ENDING = re.compile(r"(\.[a-z0-9]{2,7}){1,2}$")


@dataclass(frozen=True, order=True)
class Likeness:
    """Of two, the greater is the likelier source."""

    is_alike: bool
    #: Many of its rows are the known ones, cell for cell.
    has_same_rows: bool
    has_like_name: bool
    #: The share of the columns that are proved to be the same.
    share: float

    @property
    def is_sure(self) -> bool:
        """Two suppliers may fill in one template, so columns alone do not make it so."""
        return self.is_alike and (self.has_same_rows or self.has_like_name)


def likeness(following: Following, name: str, known_names: Iterable[str]) -> Likeness:
    columns = [each for each in following.columns if each.own.filled or each.known]
    found = [each for each in columns if each.known]
    width = max(len(columns), len(found) + len(following.missing), 1)
    proved = [each for each in found if each.proof != Proof.GUESS]
    renamed = sum(each.is_renamed for each in found)
    has_like_name, has_same_rows = is_like_name(name, known_names), _same_rows(following)
    has_more_than_forms = any(each.proof != Proof.FORM for each in proved)
    if has_same_rows:
        is_alike = len(proved) >= width / 2
    elif has_like_name:
        is_alike = (
            len(proved) >= _MOST_COLUMNS * width or len(found) == width or len(proved) == len(columns) > 1
        )
    else:
        is_alike = has_more_than_forms and min(len(found), len(proved) * 1.5) >= max(_MOST_COLUMNS * width, 2)
    # Another supplier may list the same items, under headers of its own.
    is_alike = is_alike and (renamed <= len(found) / 2 or (has_like_name and has_same_rows))
    return Likeness(is_alike, has_same_rows, has_like_name, round(len(proved) / width, 2))


def _same_rows(following: Following) -> bool:
    known = ((each.own, each.known) for each in following.columns if each.known)
    pairs = [(own.cells, other.cells) for own, other in known if other.filled and not other.is_hidden]
    if not pairs:
        return False
    ours, theirs = (set(zip(*side, strict=True)) for side in zip(*pairs, strict=True))
    # A few short columns, such as yes and no, give the same rows in any file.
    is_telling = len(ours) > len(pairs[0][0]) / 2
    return is_telling and len(ours & theirs) >= min(len(ours), len(theirs)) / 2


def is_like_name(name: str, others: Iterable[str]) -> bool:
    """One that is empty is like none."""
    return bool(name) and _stem(name) in map(_stem, filter(None, others))


def _stem(name: str) -> list[str]:
    """Its words without those that change from month to month."""
    words = re.findall(r"[^\W\d_]+", _ENDING.sub("", fold(name)))
    return [word for word in words if not _PERIODS.fullmatch(word)]
