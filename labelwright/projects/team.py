"""Who is in a project, and how they come to be."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry, Invitation, Membership, Project, Role
from labelwright.web.secrets import digest, new_secret

_INVITATION_LASTS = timedelta(days=7)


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
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise LabelwrightError(_("This invitation has just been used."))
    if user.pk is None:
        user.save()
    invitation.project.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    summary = _("Joined as %s") % Role(invitation.role).label
    history.record(invitation.project, user, "projects.join", summary, {})


@transaction.atomic
def set_role(project: Project, admin: User, member: User, role: str | None) -> None:
    """None takes the member out of the project. Their work stays."""
    before = _replace_role(project, member.pk, role)
    if before != role:
        summary = _("Made %(name)s %(role)s") if role else _("Took %(name)s out of the project")
        summary %= {"name": member.username, "role": role and Role(role).label}
        payload = {"user": member.pk, "before": before, "after": role}
        history.record(project, admin, "projects.role", summary, payload)


def undo_role(entry: HistoryEntry) -> None:
    if _replace_role(entry.project, entry.payload["user"], entry.payload["before"]) != entry.payload["after"]:
        raise history.CannotUndo(_("That person's role has been changed again since."))


def _replace_role(project: Project, user_id: int, role: str | None) -> str | None:
    # Locked, or two admins could each take the other out.
    members = {member.user_id: member for member in project.memberships.select_for_update().order_by("pk")}
    if role:
        Membership.objects.update_or_create(project=project, user_id=user_id, defaults={"role": role})
    else:
        project.memberships.filter(user=user_id).delete()
    if role != Role.ADMIN:
        project.invitations.filter(created_by=user_id).delete()
    if not has_active_admin(project):
        raise LabelwrightError(_("A project needs an admin. Make someone else one first."))
    return members[user_id].role if user_id in members else None


def has_active_admin(project: Project) -> bool:
    return project.memberships.filter(role=Role.ADMIN, user__is_active=True).exists()
