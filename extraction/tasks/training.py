"""The jobs that train: suggesting a mapping for each open site, and measuring how good those are."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from extraction.engine.layouts.layout import Layout
from extraction.engine.mapping.mapper import Mapper, load_embeddings, train
from extraction.engine.mapping.quality import leave_one_site_out
from extraction.engine.recipe import as_records
from extraction.models import Column, Kind, Record, Report, Suggestion, Target
from extraction.selectors import rows, sites
from labelwright.files import records, schemas
from labelwright.jobs.running import Run

_TARGET_ROWS = 900
_LABELLED_A_SET = 200
_APPROVED_A_SET = 30
_APPROVED_SETS = 20
_RECORDS_TO_JUDGE_BY = 500
_RECORDS_TO_SEARCH = 2000
_MOST_STRAYS = 100


def suggest(run: Run) -> None:
    target = Target.objects.filter(project=run.project).first()
    if target is None:
        return
    if run.arguments.get("early"):
        load_embeddings(target.model, run.progress)
    if not (waiting := sites.to_suggest(target, run.arguments.get("from"))):
        return
    columns = target.columns()
    run.progress(_("Gathering examples"))
    mapper = train(*training_data(target, columns, _APPROVED_SETS), target.model, progress=run.progress)
    for start in range(0, len(waiting), sites.AHEAD):
        some = waiting[start : start + sites.AHEAD]
        for done, status in enumerate(
            sorted(_open(target, some), key=lambda each: some.index(each.site.pk)), start
        ):
            run.progress(_("Suggesting columns"), done, len(waiting))
            _suggest_columns(run, mapper, target, columns, status)
            for warning in mapper.warnings:
                run.notice(warning)
        # Second, so that the review can start meanwhile.
        for status in _open(target, some):
            run.progress(_("Looking for records that differ"), start, len(waiting))
            _find_strays(run, mapper, columns, status)


def _open(target: Target, ids: Sequence[int]) -> list[sites.SiteStatus]:
    return [status for status in sites.of_sites(target, ids) if status.pending]


def measure(run: Run) -> None:
    target = Target.objects.filter(project=run.project).first()
    if target is None:
        return
    run.progress(_("Gathering examples"))
    figures = leave_one_site_out(
        *training_data(target, target.columns()), target.model, progress=run.progress
    )
    with run.saving():
        Report(
            target=target, training_version=target.training_version, model=target.model, figures=figures
        ).save()


def training_data(
    target: Target, columns: Sequence[Column], most_approved: int | None = None
) -> tuple[list[schemas.Column], list[list[str]], list[records.Record]]:
    """The columns, the target's own rows, and the records whose labels people gave or last approved."""
    names: dict[int | None, str] = {column.pk: column.name for column in columns}
    cells = rows.from_recipe(target.recipe.get("rows", []), columns)
    labelled = as_records(
        [
            (site, [(text, names.get(pk), path, key) for text, pk, path, key in own])
            for site, own in target.recipe.get("labelled", [])
        ]
    )
    latest = target.record_sets().exclude(approval=None).order_by("-approval", "-pk")[:most_approved]
    wanted = target.record_sets().filter(Q(site=None) | Q(pk__in=latest.values("pk")))
    for record_set in rows.with_files(wanted).defer("counts", "samples"):
        if record_set.file.kind == Kind.ROWS:
            cells += rows.cells_of(rows.sample(record_set, _TARGET_ROWS), columns)
        elif record_set.file.kind == Kind.LABELLED:
            labelled += rows.labelled(rows.sample(record_set, _LABELLED_A_SET), columns)
        elif record_set.approval:
            corrected = record_set.records.filter(overrides__isnull=False).distinct()[:_APPROVED_A_SET]
            chosen = dict.fromkeys(rows.sample(record_set, _APPROVED_A_SET))
            chosen |= dict.fromkeys(record for record in corrected if record.is_there)
            labelled += rows.labelled(list(chosen), columns)
    return [column.plain() for column in columns], cells, labelled


def _witnesses(status: sites.SiteStatus, most: int) -> list[Record]:
    share = max(1, rows.within_memory(most, status.pending) // len(status.pending))
    return [record for record_set in status.pending for record in rows.sample(record_set, share)]


def _suggest_columns(
    run: Run, mapper: Mapper, target: Target, columns: Sequence[Column], status: sites.SiteStatus
) -> None:
    site = status.site
    ids: dict[str | None, int] = {column.name: column.pk for column in columns}
    names: dict[int | None, str] = {column.pk: column.name for column in columns}
    # Not a person's choices, which may yet be undone: the suggestion would then pass them off as its own.
    fixed = {slot: names.get(column_id) for slot, column_id in status.approved_columns.items() if slot >= 0}
    witnesses = [record.plain(site.name) for record in _witnesses(status, _RECORDS_TO_JUDGE_BY)]
    answers = Suggestion.objects.filter(site=site).values_list("answers", flat=True).first() or {}
    ranked = [
        [(ids.get(name), round(chance, 4)) for name, chance in suggestion.ranked[:5]]
        for suggestion in mapper.suggest(Layout.from_json(site.layout), witnesses, fixed, answers)
    ]
    made = {"ranked": ranked, "answers": answers, "training_version": target.training_version}
    with run.saving():
        Suggestion.objects.update_or_create(site=site, defaults=made)


def _find_strays(run: Run, mapper: Mapper, columns: Sequence[Column], status: sites.SiteStatus) -> None:
    site, layout = status.site, Layout.from_json(status.site.layout)
    ids: dict[str | None, int] = {column.name: column.pk for column in columns}
    names: dict[int | None, str] = {column.pk: column.name for column in columns}
    by_slot = [status.column_of(slot) for slot in range(len(layout.slots))]
    basis = [[[record_set.pk, record_set.size] for record_set in status.pending], by_slot]
    suggestion = Suggestion.objects.filter(site=site)
    if suggestion.values_list("strays_basis", flat=True).first() == basis:
        return
    stored = _witnesses(status, _RECORDS_TO_SEARCH)
    found = mapper.disagreements(layout, [r.plain(site.name) for r in stored], [*map(names.get, by_slot)])
    strays = [
        {
            "record": stored[stray.record].pk,
            "element": stray.element,
            "column": ids.get(stray.column),
            "instead_of": status.column_of(stored[stray.record].slots[stray.element]),
            "chance": round(stray.probability, 4),
        }
        for stray in sorted(found, key=lambda stray: -stray.probability)[:_MOST_STRAYS]
    ]
    with run.saving():
        suggestion.update(strays=strays, strays_basis=basis)
