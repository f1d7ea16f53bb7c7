"""One run of the engine on a relation's stored rows."""

import numpy as np
from django.utils.translation import gettext as _

from labelwright.linking.engine.items import PAIRS
from labelwright.linking.models import Linking, Suggestion
from labelwright.linking.selectors import Links, by_place
from labelwright.progress import Progress
from labelwright.relations.parts import fields
from labelwright.relations.query import IN_ORDER
from labelwright.relations.relation import Relation, Saving
from labelwright.relations.table import current

_LONGEST_CELL = 400


def run(linking: Linking, base: Relation, progress: Progress, saving: Saving) -> Links:
    """Returns the links of the rows that it read, which may have changed again meanwhile."""
    from labelwright.linking.engine.link import Table, link  # It loads SciPy.

    current(base, progress, saving)
    links = Links(linking, base)
    progress(_("Reading the rows"))
    # A value that could not be read still says which item it is.
    cells = [f"coalesce({fields.name(each.id, 'value')}, {fields.raw(each.id)})" for each in links.compared]
    listed = ", ".join(["id", links.source_field, *(f"left({cell}, {_LONGEST_CELL})" for cell in cells)])
    found = links.query.run(f"SELECT {listed} FROM {links.query.rows} ORDER BY {IN_ORDER}")
    own_ids, sources, *columns = list(zip(*found, strict=True)) or [(), ()]
    del found
    ids = np.array(own_ids, "<i8")
    key = [place for place, column in enumerate(links.compared) if column.id in linking.key]
    decided = by_place(links.decided, ids)
    linked = link(Table(columns, sources if links.has_sources else None, key, decided), progress)
    result = {
        "basis": links.basis,
        "decided": [[*pair, same] for pair, same in links.decided.items()],
        "rows": ids.tobytes(),
        "joins": np.array([*map(tuple, linked.joins)], PAIRS).tobytes(),
        "doubtful": np.array([*map(tuple, linked.doubtful)], PAIRS).tobytes(),
    }
    with saving():
        if Linking.objects.select_for_update().filter(pk=linking.pk).first():
            Suggestion.objects.update_or_create(linking=linking, defaults=result)
    links.suggestion = Suggestion(linking=linking, **result)
    return links
