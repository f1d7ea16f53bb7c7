"""What people chose and decided, and apart from that, what the last run found."""

from django.conf import settings
from django.db import models
from django.db.models import F, Q

from labelwright.projects.models import Project

JOB_KIND = "linking.link"
#: As a linking's `source`: the site or the file that each row came from.
ORIGIN = "origin"


class Linking(models.Model):
    """How one relation's rows are linked. Columns go by id, and one that has gone is passed over."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="linkings", db_index=False)
    relation = models.TextField(help_text="Its `stored_as`.")
    source = models.TextField(blank=True, help_text="A column or ORIGIN. Empty for one source.")
    key = models.JSONField(default=list)
    ignored = models.JSONField(default=list)
    merge = models.JSONField(default=dict, help_text="By column, a rule of `engine.merging`.")
    comparison = models.TextField(blank=True, help_text="The column that is compared across the sources.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "relation"], name="relation_linked_once")]

    @property
    def thing(self) -> str:
        """For the history, and as the subject of its undo key."""
        return f"linking/{self.relation}"

    def decided(self) -> dict[tuple[int, int], bool]:
        listed = self.decisions.order_by("pk").values_list("row", "other", "same")
        return {(row, other): same for row, other, same in listed}


class Decision(models.Model):
    """A person's word on two rows. It hangs on their ids, so it outlasts every run and file."""

    linking = models.ForeignKey(Linking, models.CASCADE, related_name="decisions", db_index=False)
    row = models.BigIntegerField()
    other = models.BigIntegerField()
    same = models.BooleanField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["linking", "row", "other"], name="one_decision_a_pair"),
            models.CheckConstraint(condition=Q(row__lt=F("other")), name="pair_in_order"),
        ]


class Suggestion(models.Model):
    """The last run's. Its pairs are of places among `rows`, as `engine.items.PAIRS`."""

    linking = models.OneToOneField(Linking, models.CASCADE, primary_key=True, related_name="+")
    basis = models.CharField(
        max_length=64, help_text="A hash of the rows and the settings that it was made from."
    )
    decided = models.JSONField(help_text="The decisions that it was made with.")
    rows = models.BinaryField(help_text="Their ids, in the table's order.")
    joins = models.BinaryField()
    doubtful = models.BinaryField()
