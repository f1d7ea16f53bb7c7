"""Which project may use which PostgreSQL connection. A site admin decides, and none may until then."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from labelwright.projects import history
from labelwright.projects.models import Project
from labelwright.relations.models import Access


@transaction.atomic
def set_access(project: Project, user: User, connection: str, wanted: Collection[str]) -> None:
    grants = project.connection_grants
    changed, _kinds = grants.filter(connection=connection).exclude(access__in=wanted).delete()
    for access in wanted:
        changed += grants.get_or_create(connection=connection, access=access)[1]
    if changed:
        titles = ", ".join(str(access.label) for access in Access if access in wanted)
        words = {"name": connection, "access": titles or _("No access")}
        summary = _("Set the access to the connection “%(name)s”: %(access)s") % words
        history.record(project, user, "relations.grant", summary, {})
