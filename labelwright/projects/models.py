from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from labelwright.projects.kinds import KINDS


class Role(models.TextChoices):
    """Each role may do all that the ones below it may."""

    ADMIN = "admin", _("Admin")
    ANALYST = "analyst", _("Analyst")
    ANNOTATOR = "annotator", _("Annotator")


class _NotErased(models.Manager["Project"]):
    def get_queryset(self) -> "models.QuerySet[Project]":
        return super().get_queryset().filter(erased_at=None)


class Project(models.Model):
    name = models.CharField(max_length=200)
    workflow_key = models.CharField(max_length=40)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)
    erased_at = models.DateTimeField(null=True, help_text="Set while a job deletes its rows.")

    objects = _NotErased()
    with_erased = models.Manager()  # noqa: DJ012  The first is the default.

    # The role of the user who asked, set by `access.get_project`.
    role: Role

    def get_absolute_url(self) -> str:
        return reverse("projects:front_page", args=[self.pk])


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_membership_each"),
            models.CheckConstraint(condition=models.Q(role__in=Role.values), name="membership_role_known"),
        ]


class Invitation(models.Model):
    """A link that lets one person join."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    digest = models.CharField(max_length=64, unique=True, help_text="The link itself is never stored.")
    note = models.CharField(max_length=100, blank=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()


class Upload(models.Model):
    """A file as it came. It lives in the database, so that workers need no shared disk."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, help_text="Empty until the last chunk is stored.")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    discarded_at = models.DateTimeField(null=True, help_text="Set while workers delete its chunks.")


class UploadChunk(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    offset = models.PositiveBigIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "offset"], name="one_chunk_an_offset")]


class HistoryEntry(models.Model):
    """One change by a person, with what its kind needs to undo it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="history")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=60)
    subject = models.CharField(max_length=100, blank=True)
    values = models.JSONField(default=dict, help_text="What fills the words of its kind.")
    summary = models.TextField(help_text="The words that release 0.1.0 stored. Empty in later entries.")
    payload = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["project", "user", "subject", "-id"], name="history_last_change"),
            models.Index(fields=["project", "kind", "-id"], name="history_of_a_kind"),
        ]

    @property
    def undoer(self) -> User:
        """For its kind's `undo`."""
        return self.undone_by or self.user

    @property
    def words(self) -> str:
        """In the reader's language."""
        return self.summary or KINDS[self.kind].describe(self.values)


class How(models.TextChoices):
    MADE = "made"
    CHANGED = "changed"
    REMOVED = "removed"
    NEEDS = "needs"


class HistoryLink(models.Model):
    """An entry that is not undone, and a thing that it names. The entry's id is the version that it made."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    entry = models.ForeignKey(HistoryEntry, models.CASCADE, related_name="links")
    thing = models.CharField(max_length=200)
    how = models.CharField(max_length=10, choices=How)

    class Meta:
        constraints = [
            # Also the index by which a version, or an entry in the way, is found.
            models.UniqueConstraint(fields=["project", "thing", "how", "entry"], name="one_link_each"),
            models.CheckConstraint(condition=models.Q(how__in=How.values), name="link_how_known"),
        ]


class Erasure(models.Model):
    """When data was deleted for good, so that each machine can clear its own copies. It names nothing."""

    erased_at = models.DateTimeField(auto_now_add=True)
    compact_at = models.DateTimeField(null=True, help_text="The next try. Null once no trace is left.")
