"""Records which attributes were looked for in an ad."""

from collections.abc import Iterable

from annotation.models import Corpus


def checklist_id(corpus: Corpus, attribute_ids: Iterable[int]) -> int:
    wanted = sorted(set(attribute_ids))
    known = (pk for pk, ids in corpus.checklists.values_list("pk", "attribute_ids") if ids == wanted)
    return next(known, None) or corpus.checklists.create(attribute_ids=wanted).pk
