"""Where each site stands: its records, and for each field the column that holds now and on whose word."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from extraction.models import Approval, Batch, Choice, Proposal, Site, SlotColumns, Target

CONFIDENT = 0.9
_RARE = 0.05


@dataclass
class SiteStatus:
    site: Site
    column_ids: set[int]
    batches: list[Batch] = field(default_factory=list)
    choices: SlotColumns = field(default_factory=dict)
    ranked: list[list[tuple[int | None, float]]] = field(default_factory=list)

    @cached_property
    def pending(self) -> list[Batch]:
        return [batch for batch in self.batches if not batch.approval_id]

    @property
    def shown(self) -> list[Batch]:
        """The batches that the site's page is about."""
        return self.pending or self.batches

    @cached_property
    def approval(self) -> Approval | None:
        approvals = [batch.approval for batch in self.batches if batch.approval]
        return max(approvals, key=lambda approval: approval.pk, default=None)

    @cached_property
    def approved_columns(self) -> SlotColumns:
        return self.approval.columns if self.approval else {}

    @property
    def size(self) -> int:
        return sum(batch.size for batch in self.batches)

    @property
    def pending_size(self) -> int:
        return sum(batch.row_count for batch in self.pending)

    @property
    def changes(self) -> list[str]:
        return list(dict.fromkeys(change for batch in self.pending for change in batch.changes))

    @cached_property
    def shares(self) -> dict[int, float]:
        """For each slot that the shown records use, the share of them that do."""
        counts: Counter[int] = Counter()
        for batch in self.shown:
            counts.update(dict(batch.counts))
        size = sum(batch.size for batch in self.shown)
        return {slot: count / size for slot, count in sorted(counts.items())}

    @property
    def is_proposed(self) -> bool:
        return max(self.shares, default=0) < len(self.ranked)

    def candidates(self, slot: int) -> list[tuple[int | None, float]]:
        ranked = self.ranked[slot] if 0 <= slot < len(self.ranked) else []
        return [(column, chance) for column, chance in ranked if column is None or column in self.column_ids]

    def is_decided(self, slot: int) -> bool:
        return not self.pending or slot in self.choices or slot in self.approved_columns

    def column_of(self, slot: int) -> int | None:
        """A person's choice, else what was approved before, else the model's proposal."""
        if self.is_decided(slot):
            chosen = self.pending and slot in self.choices
            column = self.choices[slot] if chosen else self.approved_columns.get(slot)
            return column if column in self.column_ids else None
        return next((column for column, _chance in self.candidates(slot)), None)

    def mapping(self) -> SlotColumns:
        return {slot: self.column_of(slot) for slot in self.shares}

    def chance(self, slot: int, column: int | None) -> float:
        return 1.0 if self.is_decided(slot) else dict(self.candidates(slot)).get(column, 0.0)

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
        """A site whose layout has changed always needs a look."""
        return bool(self.pending) and self.is_proposed and not self.changes and self.confidence >= threshold


def of_sites(target: Target, site_id: int | None = None) -> list[SiteStatus]:
    """All the sites by name, or just one, in the same few queries."""
    sites = target.sites.filter(live=True, **({"pk": site_id} if site_id else {}))
    column_ids = {column.pk for column in target.columns()}
    listed = sites.order_by("name") if site_id else sites.defer("layout").order_by("name")
    found = {site.pk: SiteStatus(site, column_ids) for site in listed}
    batches = Batch.objects.filter(site__in=found, live=True).select_related("approval__created_by")
    for batch in (batches if site_id else batches.defer("samples")).order_by("id"):
        status = found[batch.site_id or 0]
        batch.site = status.site
        status.batches.append(batch)
    for choice in Choice.objects.filter(site__in=found):
        found[choice.site_id].choices[choice.slot] = choice.column_id
    for site_pk, ranked in Proposal.objects.filter(site__in=found).values_list("site_id", "ranked"):
        found[site_pk].ranked = ranked
    return list(found.values())


def of_site(target: Target, site_id: int) -> SiteStatus | None:
    return next(iter(of_sites(target, site_id)), None) if site_id else None


def next_open(target: Target, after: Site | None = None) -> Site | None:
    """The next site by name that waits for a review, coming round to the first."""
    waiting = target.open_batches().values("site")
    sites = target.sites.filter(pk__in=waiting).defer("layout").order_by("name")
    return (after and sites.filter(name__gt=after.name).first()) or sites.first()
