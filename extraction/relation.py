"""The finished table, as relations: the target's own rows, then those of each site."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.contrib.auth.models import User
from django.contrib.humanize.templatetags.humanize import intcomma
from django.db.models import Q, Sum
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction.engine.reshaping import rules as reshaping
from extraction.engine.table.units import with_named_unit
from extraction.models import RELATION, Kind, Record, RecordSet, SlotColumns, Target
from extraction.selectors.rows import MappedRecord, RowBuilder, in_order, with_files
from extraction.selectors.sites import SiteStatus, of_sites
from extraction.services import targets
from labelwright.imports.models import File
from labelwright.relations.relation import Column, Context, Origin, Part, Relation, Row, rows_a_part
from labelwright.values.flags import Cause
from labelwright.values.rules import Rules

# Small sets share a part, since each part is a file to open.
_ROWS_A_SHARED_PART = 1000
_OWN = "own"


class WholeTable(Relation):
    """A site that is not approved gives the model's rows, as it is suggested."""

    key = RELATION
    has_sites = True
    opens_in_dialog = True
    styles = ["extraction/extraction.css"]

    def __init__(self, target: Target) -> None:
        self.project, self._target = target.project, target
        self.name, self.description = self._captions(target)
        self.url = reverse_lazy("extraction:sites", args=[target.project_id])

    @property
    def stored_as(self) -> str:
        return RELATION

    @property
    def row_length(self) -> int:
        return max((each.file.row_length for each in self._sets), default=0)

    def columns(self) -> Sequence[Column]:
        return self.stored_columns()

    def stored_columns(self) -> Sequence[Column]:
        units = self._builder.units
        return [
            Column(
                str(each.pk),
                each.name,
                each.plain(),
                [each.name, each.repeats, units.get(each.pk)],
                usual_unit=with_named_unit(each.plain()).unit,
            )
            for each in self._builder.columns
        ]

    def counts(self) -> tuple[int, int]:
        sets = [each for each in self._sets if each.site_id or not self.hidden_state]
        suggested = sum(each.row_count for each in sets if _is_open(each))
        return sum(each.row_count for each in sets) - suggested, suggested

    def parts(self) -> list[Part]:
        return [
            Part(key, stop - start, [self._version(each) for each in sets])
            for key, (sets, start, stop) in self._parts.items()
        ]

    def rows(self, part: Part, columns: Sequence[Column], ids: Collection[int] | None) -> Iterator[Row]:
        sets, start, stop = self._parts[part.key]
        known = {str(each.pk): each for each in self._builder.columns}
        builder = RowBuilder(self._target, [known[column.id] for column in columns])
        for stored in in_order(sets, start, stop) if ids is None else [self._records(sets, ids)]:
            firsts = Record.objects.filter(pk__in=[each.first_id for each in stored if each.first_id])
            first_elements = dict(firsts.values_list("pk", "elements"))
            built = builder.build(stored, self._mappings)
            for (record_set, file), own in groupby(built, _set_and_file):
                yield from self._rows(record_set, file, own, first_elements)

    def set_rules(self, user: User, rules: Mapping[str, Rules], subject: str) -> None:
        targets.set_rules(self._target, user, {int(pk): own for pk, own in rules.items()}, subject)

    def context(self, row: int, column: Column) -> Context:
        found = self._builder.build(self._records(self._sets, [row]), self._mappings)
        if not found:
            return Context()
        mapped, column_id = found[0], int(column.raw_of or column.id)
        pieces: list[tuple[str, bool]] = []
        rule = self._builder.reshapes[mapped.record.record_set.site_id].get(column_id)
        for at, (text, _path, key) in enumerate(mapped.record.elements):
            is_read = (
                mapped.record.slots[at] in reshaping.slots_of(rule)
                if rule
                else mapped.labels[at] == column_id
            )
            pieces += [(f"{key}: " if key else "", False), (text, is_read), (" · ", False)]
        flag = mapped.cells[[each.pk for each in self._builder.columns].index(column_id)].flag
        is_conflict = flag and flag.cause is Cause.CONFLICT and flag.detail
        return Context(pieces[:-1], flag.detail.split(" / ") if flag and is_conflict else ())

    def source_url(self, row: int, column: Column | None, back: str, then: str) -> str:
        sets = self._target.record_sets().exclude(site=None).defer("counts", "samples")
        if not (found := self._records(list(sets), [row])):
            return ""
        url = reverse("extraction:record", args=[self.project.pk, found[0].pk])
        return f"{url}?{urlencode({'then': urlsplit(then).query})}" if then else url

    def describe(self, origin: Origin) -> str:
        return (
            f"{origin.source} · {origin.file}:{origin.line}"
            if origin.file
            else f"{origin.source}:{origin.line}"
        )

    def remark(self) -> str:
        open_sets = self._target.open_sets()
        count = open_sets.filter(approval=None).aggregate(records=Sum("size", default=0))["records"]
        text = ngettext("%s record is not approved yet.", "%s records are not approved yet.", count)
        remarks = [text % intcomma(count)] if count else []
        if names := sorted(set(open_sets.exclude(approval=None).values_list("name", flat=True))):
            remarks.append(
                _("The fields of %s have changed, and any new one is left out.") % ", ".join(names)
            )
        return " ".join(remarks)

    def other_downloads(self, query: str) -> list[tuple[str, str]]:
        return [(_("All approved records, labelled"), reverse("extraction:labelled", args=[self.project.pk]))]

    def _captions(self, target: Target) -> tuple[str, str]:
        return target.name, _("The target's own rows, then those of each approved site.")

    @cached_property
    def _builder(self) -> RowBuilder:
        return RowBuilder(self._target)

    @cached_property
    def _sets(self) -> list[RecordSet]:
        listed = with_files(self._target.record_sets().exclude(file__kind=Kind.LABELLED))
        sets = listed.defer("counts", "samples")
        wanted = (each for each in sets if not _is_open(each) or each.site_id in self._open_sites)
        return sorted(wanted, key=lambda record_set: bool(record_set.site_id))

    @cached_property
    def _open_sites(self) -> dict[int | None, SiteStatus]:
        waiting = (each for each in of_sites(self._target) if any(map(_is_open, each.pending)))
        return {each.site.pk: each for each in waiting if each.is_suggested}

    @cached_property
    def _mappings(self) -> dict[int | None, SlotColumns]:
        return {site_id: status.mapping() for site_id, status in self._open_sites.items()}

    @cached_property
    def _parts(self) -> dict[str, tuple[list[RecordSet], int, int]]:
        """By key: its sets, and where its rows start and stop among theirs."""
        groups: list[list[RecordSet]] = []
        room = 0
        for each in self._sets:
            if each.total > room:
                groups.append([])
                room = _ROWS_A_SHARED_PART
            groups[-1].append(each)
            room -= each.total
        parts = {}
        for sets in groups:
            size = sum(each.row_count for each in sets)
            most = rows_a_part(len(self._builder.columns), max(each.file.row_length for each in sets))
            for start in range(0, size, most):
                parts[f"{sets[0].pk}-{start}"] = sets, start, min(start + most, size)
        return parts

    def _version(self, record_set: RecordSet) -> list[Any]:
        version: list[Any] = [record_set.pk, record_set.revision, record_set.name, record_set.left_out]
        version += [
            [pk, reshaping.as_json(rule)] for pk, rule in self._builder.reshapes[record_set.site_id].items()
        ]
        if not _is_open(record_set):
            return [*version, record_set.approval_id]
        site_id, examples = record_set.site_id, next((each.pk for each in self._sets if not each.site_id), 0)
        return [
            *version,
            list(self._mappings[site_id].items()),
            self._open_sites[site_id].confidence,
            examples,
        ]

    def _records(self, sets: Sequence[RecordSet], ids: Collection[int]) -> list[Record]:
        known = {each.pk: each for each in sets}
        versions = Record.objects.filter(Q(pk__in=ids) | Q(first_id__in=ids)).order_by("pk")
        found = [each for each in versions if each.record_set_id in known]
        for record in found:
            record.record_set = known[record.record_set_id]
        return [each for each in found if each.is_there]

    def _rows(
        self,
        record_set: RecordSet,
        file: File,
        built: Iterable[MappedRecord],
        first_elements: Mapping[int, Any],
    ) -> Iterator[Row]:
        of_all: dict[str, Any] = {
            "source": record_set.name if record_set.site_id else file.name,
            "reviewed": not _is_open(record_set),
            "confidence": self._open_sites[record_set.site_id].confidence if _is_open(record_set) else None,
            "approver": record_set.approval.approver if record_set.approval else "",
            "remote_table": record_set.file.options.get("remote_table", ""),
            "file": file.name if record_set.site_id else "",
            "states": "" if record_set.site_id else _OWN,
        }
        for record, cells, labels in built:
            identity = str(first_elements.get(record.row_id, record.elements))
            left_out = [
                element[0] for element, label in zip(record.elements, labels, strict=True) if not label
            ]
            origin = Origin(line=record.place[1], identity=identity, **of_all)
            yield Row(record.row_id, origin, cells, "\n".join(left_out))


class NewRows(WholeTable):
    key = "new-rows"
    hidden_state = _OWN

    def _captions(self, target: Target) -> tuple[str, str]:
        return _("%s (new rows)") % target.name, _("Only the sites' rows, to add to a table that you have.")


class RawText(WholeTable):
    key = "raw-text"
    has_flags = False

    def columns(self) -> Sequence[Column]:
        return [
            Column(f"{each.id}-raw", each.name, Rules(each.name), own=False, raw_of=each.id)
            for each in self.stored_columns()
        ]

    def _captions(self, target: Target) -> tuple[str, str]:
        return _("%s (raw text)") % target.name, _("Each cell as its site wrote it, captions and all.")


def _set_and_file(mapped: MappedRecord) -> tuple[RecordSet, File]:
    return mapped.record.record_set, mapped.record.place[0]


def _is_open(record_set: RecordSet) -> bool:
    return bool(record_set.site_id) and not record_set.approval_id
