"""What has become of a source's columns in a later file, in words."""

from labelwright.later_files.columns import Followed, Proof
from labelwright.later_files.sources import Match
from labelwright.translation import gettext as _

_MOST_LISTED = 3


def followed(match: Match) -> list[str]:
    """What needs no look."""
    is_followed = match.following.has_moved and not match.following.doubtful
    notes = [_("Its columns are in another order, and are followed.")] * is_followed
    for each in match.following.columns:
        if each.is_renamed and not each.is_doubtful:
            notes.append(_("“%(known)s” is now called “%(own)s”.") % _names(match, each))
    return notes


def new_and_missing(match: Match) -> list[str]:
    notes = [_("“%(own)s” is a new column.") % _names(match, each) for each in match.following.new]
    text = _("The file has no column “%s”.")
    return notes + [text % match.known.title(each.name) for each in match.following.missing]


def doubts(match: Match) -> list[str]:
    doubtful = match.following.doubtful
    if len(doubtful) > _MOST_LISTED:
        return [_("Nothing proves which is which among %s.") % ", ".join(map(own_title, doubtful))]
    return [_doubt(match, each) for each in doubtful]


def _doubt(match: Match, column: Followed) -> str:
    if column.proof == Proof.CHANGED:
        return _("The values of “%(own)s” are not like those that it had.") % _names(match, column)
    if column.known is None:
        return _("“%(own)s” is a new column.") % _names(match, column)
    return _("Nothing proves that “%(own)s” is still “%(known)s”.") % _names(match, column)


def own_title(column: Followed) -> str:
    return "".join(column.own.headers) or column.own.name


def _names(match: Match, column: Followed) -> dict[str, str]:
    return {"own": own_title(column), "known": match.known.title(column.known.name) if column.known else ""}
