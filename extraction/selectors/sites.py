"""Where each site stands: its records, and for each field the column that holds now and on whose word."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from extraction.engine import CONFIDENT
from extraction.engine.reshaping.rules import Rule, from_json, slots_of
from extraction.models import Approval, Choice, RecordSet, Reshape, Site, SlotColumns, Suggestion, Target

_RARE = 0.05
#: So many open sites are suggested again after an approval. The others wait until they are opened.
AHEAD = 10


@dataclass
class SiteStatus:
    site: Site
    column_ids: set[int]
    record_sets: list[RecordSet] = field(default_factory=list)
    choices: SlotColumns = field(default_factory=dict)
    ranked: list[list[tuple[int | None, float]]] = field(default_factory=list)
    #: The target's when `ranked` was made.
    training_version: int = 0
    from_recipe: Approval | None = None
    #: By column id.
    reshapes: dict[int | None, Rule] = field(default_factory=dict)

    @cached_property
    def pending(self) -> list[RecordSet]:
        return [record_set for record_set in self.record_sets if record_set.is_open]

    @property
    def shown(self) -> list[RecordSet]:
        """The sets that the site's page is about."""
        return self.pending or self.record_sets

    @cached_property
    def approval(self) -> Approval | None:
        approvals = [record_set.approval for record_set in self.record_sets if record_set.approval]
        return max(approvals, key=lambda approval: approval.pk, default=self.from_recipe)

    @cached_property
    def approved_columns(self) -> SlotColumns:
        return self.approval.columns if self.approval else {}

    @property
    def size(self) -> int:
        return sum(record_set.size for record_set in self.record_sets)

    @property
    def pending_size(self) -> int:
        return sum(record_set.row_count for record_set in self.pending)

    @property
    def changes(self) -> list[str]:
        return list(dict.fromkeys(change for record_set in self.pending for change in record_set.changes))

    @cached_property
    def shares(self) -> dict[int, float]:
        """For each slot that the shown records use, the share of them that do."""
        counts: Counter[int] = Counter()
        for record_set in self.shown:
            counts.update(dict(record_set.counts))
        size = sum(record_set.total for record_set in self.shown)
        return {slot: count / size for slot, count in sorted(counts.items())}

    @property
    def is_suggested(self) -> bool:
        return max(self.shares, default=0) < len(self.ranked)

    def is_behind(self, target: Target) -> bool:
        """Whether the model has learnt more since its suggestion."""
        return bool(self.pending) and self.is_suggested and self.training_version < target.training_version

    def candidates(self, slot: int) -> list[tuple[int | None, float]]:
        ranked = self.ranked[slot] if 0 <= slot < len(self.ranked) else []
        return [(column, chance) for column, chance in ranked if column is None or column in self.column_ids]

    def is_decided(self, slot: int) -> bool:
        return not self.pending or slot in self.choices or slot in self.approved_columns

    def column_of(self, slot: int) -> int | None:
        """A person's choice, else what was approved before, else the model's suggestion."""
        if self.is_decided(slot):
            chosen = self.pending and slot in self.choices
            column = self.choices[slot] if chosen else self.approved_columns.get(slot)
            return column if column in self.column_ids else None
        return next((column for column, _chance in self.candidates(slot)), None)

    def mapping(self) -> SlotColumns:
        return {slot: self.column_of(slot) for slot in self.shares}

    def chance(self, slot: int, column: int | None) -> float:
        is_settled = self.is_decided(slot) or self.is_reshaped(slot, column)
        return 1.0 if is_settled else dict(self.candidates(slot)).get(column, 0.0)

    def is_reshaped(self, slot: int, column: int | None) -> bool:
        """Whether a rule reads it, and it goes to no column that a rule does not fill."""
        return (column is None or column in self.reshapes) and any(
            slot in slots_of(r) for r in self.reshapes.values()
        )

    def is_negligible(self, slot: int, column: int | None) -> bool:
        """Few records have it, and it is left out."""
        return column is None and self.shares[slot] < _RARE

    @cached_property
    def _chances(self) -> list[float]:
        mapping = self.mapping().items()
        return [self.chance(slot, column) for slot, column in mapping if not self.is_negligible(slot, column)]

    @cached_property
    def confidence(self) -> float:
        """That of its weakest field. What was approved for one layout is no evidence for another."""
        return 0.0 if self.changes else min(self._chances, default=0.0)

    @property
    def doubts(self) -> int:
        return sum(chance < CONFIDENT for chance in self._chances)

    def is_confident(self, threshold: float) -> bool:
        """A site whose layout has changed always needs a look, as does one that would give empty rows."""
        is_plain = (
            bool(self.pending) and self.is_suggested and not self.changes and any(self.mapping().values())
        )
        return is_plain and self.confidence >= threshold


def reshapes_of(
    target: Target, ids: Collection[int] | None = None
) -> dict[int | None, dict[int | None, Rule]]:
    """By site id, then by column id."""
    found: dict[int | None, dict[int | None, Rule]] = defaultdict(dict)
    stored = Reshape.objects.filter(site__target=target, column__removed=False).order_by("column")
    for each in stored if ids is None else stored.filter(site__in=ids):
        found[each.site_id][each.column_id] = from_json(each.rule)
    return found


def of_sites(target: Target, ids: Collection[int] | None = None) -> list[SiteStatus]:
    """All the sites by name, or those that are asked for, whole, in the same few queries."""
    sites = target.sites.filter(live=True, **({} if ids is None else {"pk__in": ids}))
    column_ids = {column.pk for column in target.columns()}
    listed = sites.order_by("name") if ids else sites.defer("layout").order_by("name")
    found = {site.pk: SiteStatus(site, column_ids) for site in listed}
    record_sets = target.record_sets().filter(site__in=found).select_related("file", "approval__created_by")
    record_sets = record_sets.defer("file__problems")
    for record_set in (record_sets if ids else record_sets.defer("samples")).order_by("id"):
        status = found[record_set.site_id or 0]
        record_set.site = status.site
        status.record_sets.append(record_set)
    for approval in Approval.objects.filter(site__in=found, recipe__isnull=False).defer("recipe"):
        found[approval.site_id].from_recipe = approval
    for site_id, own in reshapes_of(target, ids).items():
        if site_id in found:
            found[site_id].reshapes = own
    for choice in Choice.objects.filter(site__in=found):
        found[choice.site_id].choices[choice.slot] = choice.column_id
    for pk, ranked, version in Suggestion.objects.filter(site__in=found).values_list(
        "pk", "ranked", "training_version"
    ):
        found[pk].ranked, found[pk].training_version = ranked, version
    return list(found.values())


def of_site(target: Target, site_id: int) -> SiteStatus | None:
    return next(iter(of_sites(target, [site_id])), None) if site_id else None


def next_open(target: Target, after: Site | None = None) -> Site | None:
    """The next site by name that waits for a review, coming round to the first."""
    waiting = target.open_sets().values("site")
    sites = target.sites.filter(pk__in=waiting).defer("layout").order_by("name")
    return (after and sites.filter(name__gt=after.name).first()) or sites.first()


def to_suggest(target: Target, start_id: int | None) -> list[int]:
    """The ids of the open sites that a run suggests columns for: first those that come next by name."""
    waiting = target.sites.filter(pk__in=target.open_sets().values("site")).order_by("name")
    start = target.sites.filter(pk=start_id or 0).values_list("name", flat=True).first() or ""
    ahead = [*waiting.filter(name__gte=start).values_list("pk", flat=True)[:AHEAD]]
    ahead += waiting.filter(name__lt=start).values_list("pk", flat=True)[: AHEAD - len(ahead)]
    versions = Suggestion.objects.filter(site__target=target).values("site")
    current = {
        each["site"] for each in versions.filter(site__in=ahead, training_version=target.training_version)
    }
    due = waiting.exclude(pk__in=versions.filter(training_version__gte=max(target.outdated_before, 1)))
    return list(
        dict.fromkeys([*(pk for pk in ahead if pk not in current), *due.values_list("pk", flat=True)])
    )
