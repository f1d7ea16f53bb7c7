"""How far people agree on the ads that more than one of them tagged. Needs no Django."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from annotation.engine.types import Example
from labelwright.files.ads.types import Span
from labelwright.learning.tokens import tokenize
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

FORMAT = 1
#: For each ad's text, what each person made of it.
Opinions = Mapping[str, Mapping[str, Example]]
_Word = tuple[str, tuple[int, int], Span | None, frozenset[str]]


def measure(opinions: Opinions, progress: Progress = silent) -> dict[str, Any]:
    """In all and for each attribute: span F1 over all pairs of people, and Krippendorff's alpha.

    An ad counts for the attributes that all its people looked for.
    """
    matched, given = Counter[str](), Counter[str]()
    for people in opinions.values():
        for one, other in combinations(_shared(people)[0].values(), 2):
            matched.update(span.attribute for span in set(one) & set(other))
            given.update(span.attribute for span in (*one, *other))
    words = _labelled_words(opinions)
    attributes = []
    for done, name in enumerate(sorted(given)):
        progress(_("Measuring agreement"), done, len(given))
        f1 = 2 * matched[name] / given[name]
        attributes.append({"name": name, "spans": given[name], "f1": f1, "alpha": _alpha(words, name)})
    return {
        "format": FORMAT,
        "ads": len(opinions),
        "f1": 2 * matched.total() / given.total() if given else None,
        "alpha": _alpha(words),
        "attributes": attributes,
    }


def _shared(people: Mapping[str, Example]) -> tuple[dict[str, list[Span]], frozenset[str]]:
    """Each person's spans without the attributes that someone left unchecked, and those attributes."""
    unchecked = frozenset[str]().union(*(each.unchecked for each in people.values()))
    spans = {name: [s for s in each.spans if s.attribute not in unchecked] for name, each in people.items()}
    return spans, unchecked


def _labelled_words(opinions: Opinions) -> list[_Word]:
    """Each person, each token of letters or digits, the span that they put it in, and what is unchecked."""
    words = []
    for number, (text, people) in enumerate(opinions.items()):
        starts = [token.start for token in tokenize(text) if token.text[0].isalnum()]
        shared, unchecked = _shared(people)
        for person, spans in shared.items():
            covering = {at: span for span in spans for at in range(span.start, span.end)}
            words += [(person, (number, start), covering.get(start), unchecked) for start in starts]
    return words


def _alpha(words: list[_Word], attribute: str = "") -> float | None:
    """None where only one label was ever used, so that chance would agree as well."""
    from nltk.metrics.agreement import AnnotationTask

    data = [
        (person, word, span.label if span and attribute in ("", span.attribute) else "")
        for person, word, span, unchecked in words
        if attribute not in unchecked
    ]
    return AnnotationTask(data).alpha() if len({label for _, _, label in data}) > 1 else None
