"""Who is in a project, and how they come to be."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labelwright.errors import LabelwrightError
from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.projects.models import HistoryEntry, Invitation, Membership, Project, Role
from labelwright.web.secrets import digest, new_secret

_INVITATION_LASTS = timedelta(days=7)


def _joined(values: dict[str, Any]) -> str:
    return _("Joined as %s") % Role(values["role"]).label


def _role_set(values: dict[str, Any]) -> str:
    if values["role"] is None:
        return _("Took %(name)s out of the project") % values
    return _("Made %(name)s %(role)s") % {"name": values["name"], "role": Role(values["role"]).label}


def _put_role_back(entry: HistoryEntry) -> None:
    _replace_role(entry.project, entry.payload["user"], entry.payload["before"])


JOIN = register(Kind("projects.join", gettext_lazy("Team"), _joined))
ROLE = register(Kind("projects.role", gettext_lazy("Team"), _role_set, _put_role_back, admins_only=True))


def member_thing(user_id: int) -> str:
    return f"member/{user_id}"


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now(), project__deleted_at=None)


def invite(project: Project, admin: User, role: str, note: str) -> str:
    """Returns the link's path, which cannot be had again."""
    secret = new_secret()
    project.invitations.create(
        role=role,
        note=note,
        digest=digest(secret),
        created_by=admin,
        expires_at=timezone.now() + _INVITATION_LASTS,
    )
    return reverse("accounts:join", args=[secret])


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest(secret)).select_related("project").first()


@transaction.atomic
def join(invitation: Invitation, user: User) -> None:
    """Uses the invitation up. `user` may be new and not yet saved."""
    project, role = invitation.project, invitation.role
    history.lock(project)
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise LabelwrightError(_("This invitation has just been used."))
    if user.pk is None:
        user.save()
    if project.memberships.get_or_create(user=user, defaults={"role": role})[1]:
        history.record(project, user, JOIN, {"role": role}, changed=[member_thing(user.pk)])


@transaction.atomic
def set_role(
    project: Project, admin: User, member: User, role: str | None, version: int | None = None
) -> None:
    """None takes the member out of the project. Their work stays."""
    # Or two admins could each take the other out.
    history.lock(project)
    before = project.memberships.filter(user=member).values_list("role", flat=True).first()
    if before == role:
        return
    history.require_version(project, version, member_thing(member.pk))
    _replace_role(project, member.pk, role)
    values, payload = {"name": member.username, "role": role}, {"user": member.pk, "before": before}
    history.record(project, admin, ROLE, values, payload, changed=[member_thing(member.pk)])


def _replace_role(project: Project, user_id: int, role: str | None) -> None:
    if role:
        Membership.objects.update_or_create(project=project, user_id=user_id, defaults={"role": role})
    else:
        project.memberships.filter(user=user_id).delete()
    if role != Role.ADMIN:
        project.invitations.filter(created_by=user_id).delete()
    if not has_active_admin(project):
        raise LabelwrightError(_("A project needs an admin. Make someone else one first."))


def has_active_admin(project: Project) -> bool:
    return project.memberships.filter(role=Role.ADMIN, user__is_active=True).exists()
