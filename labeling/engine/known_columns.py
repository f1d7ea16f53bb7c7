"""Names that people gave, now or in an earlier table. They are offered beside the evidence."""

from labeling.engine import approved_names
from labeling.engine.approved_names import Match
from labeling.engine.options import Options
from labeling.engine.sampling import Sample
from labeling.engine.sources import APPROVED_BEFORE, DECIDED, THIS_PROJECT
from labelwright.learning.names import text
from labelwright.learning.names.name import Candidate
from labelwright.translation import gettext as _

_MOST_PROJECT_NAMES = 200


def of_columns(sample: Sample, options: Options) -> list[Candidate]:
    """Each is for one column. Where the user's list is the only one, they must be on it."""
    listed = {text.key(candidate.label): candidate.label for candidate in options.labels}
    matches = approved_names.recognise(sample, options.approved_names)
    found = []
    for column, item in matches.items():
        # Twin columns may have changed places.
        twins = [other for other in matches.values() if not (item.sure or other.sure or other is item)]
        for each in (item, *twins[:2]):
            label, least = each.approved.label, _least_score(item) * (each is item)
            if written := listed.get(text.key(label), None if options.only_labels else label):
                found.append(Candidate(written, 1.0, APPROVED_BEFORE, each.reason, column, least))
    reason = _("This column had been given this name.")
    return found + [Candidate(name, 1.0, DECIDED, reason, column) for column, name in options.decided.items()]


def of_project(options: Options) -> list[Candidate]:
    """For any column, so that one thing is called the same in all of a project's tables."""
    used = {each.label: each for each in options.approved_names if each.label and not each.is_from_elsewhere}
    reason = _("A column of %(place)s has this name.")
    return [
        Candidate(label, 1.0, THIS_PROJECT, reason % {"place": each.place or _("an earlier table")})
        for label, each in list(used.items())[: 0 if options.only_labels else _MOST_PROJECT_NAMES]
    ]


def _least_score(item: Match) -> float:
    """Only the same layout in the same project makes a name confident whatever the values say."""
    if item.same_layout and item.sure:
        return 0.7 if item.approved.is_from_elsewhere else 0.95
    return 0.65 if item.sure else 0.55 if item.same_layout else 0.3
