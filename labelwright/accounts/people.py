"""What a site admin does to accounts. An account is never erased, so that its work keeps its name."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.sessions.models import Session
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.projects import team
from labelwright.projects.models import Invitation, Project, Role


def reset_path(person: User) -> str:
    """A link that lets its holder choose this person's password, once."""
    who = urlsafe_base64_encode(str(person.pk).encode())
    return reverse("accounts:reset", args=[who, default_token_generator.make_token(person)])


@transaction.atomic
def set_active(admin: User, person: User, active: bool) -> None:
    _refuse_own_account(admin, person)
    if not (active and person.is_active):
        # On reactivating too: a database or a backup may hold those of someone who is deactivated.
        _end_access(person)
    person.is_active = active
    person.save(update_fields=["is_active"])
    if active:
        return
    Invitation.objects.filter(created_by=person).delete()
    for project in Project.objects.filter(memberships__user=person, memberships__role=Role.ADMIN):
        if not team.has_active_admin(project):
            team.set_role(project, admin, admin, Role.ADMIN)


def set_site_admin(admin: User, person: User, is_admin: bool) -> None:
    _refuse_own_account(admin, person)
    person.is_superuser = is_admin
    person.save(update_fields=["is_superuser"])


def _end_access(person: User) -> None:
    person.api_tokens.all().delete()
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) == str(person.pk):
            session.delete()


def _refuse_own_account(admin: User, person: User) -> None:
    if admin == person:
        raise LabelwrightError(_("You cannot do that to your own account. Ask another site admin."))
