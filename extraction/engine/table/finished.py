"""The finished table of the command and the notebook: a row of cells for each record, in input order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from extraction.engine.mapping.mapper import MappedSite
from extraction.engine.mapping.sites import by_source
from extraction.engine.table.formats import SourceFormat
from extraction.engine.table.rows import RowMaker
from labelwright.files.records import Record
from labelwright.files.schemas import Target
from labelwright.values.flags import Cell
from labelwright.values.keys import with_keys_flagged


def finished_rows(
    target: Target,
    files: Sequence[Sequence[Record]],
    sites: Mapping[str, MappedSite],
    chosen: SourceFormat,
) -> Iterator[list[Cell]]:
    """`sites` are of all the files' records, end to end. `chosen` is what a person said of their format."""
    key_places = [place for place, column in enumerate(target.columns) if column.key]
    return with_keys_flagged(_rows(target, files, sites, chosen), key_places)


def _rows(
    target: Target, files: Sequence[Sequence[Record]], sites: Mapping[str, MappedSite], chosen: SourceFormat
) -> Iterator[list[Cell]]:
    results = {source: zip(site.slots, site.labels, strict=True) for source, site in sites.items()}
    units: dict[str, str] = {}
    for records in files:
        mapped, makers = {}, {}
        for source, own in by_source(records).items():
            found = list(islice(results[source], len(own)))
            written = replace(chosen, evidence=SourceFormat().evidence)
            written.add_named(own)
            written.add_unnamed(own, [slots for slots, _labels in found])
            mapped[source] = iter(found)
            makers[source] = RowMaker(target.columns, target.rows, sites[source].layout, written, units)
        for record in records:
            yield makers[record.source].row(record, *next(mapped[record.source]))
