"""Which project may use which PostgreSQL connection. A site admin decides, and none may until then."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction

from labelwright.projects import history
from labelwright.projects.models import Project
from labelwright.relations.history_kinds import GRANT


def thing(connection: str) -> str:
    return f"connection/{connection}"


def access_of(project: Project, connection: str) -> set[str]:
    return {grant.access for grant in project.connection_grants.all() if grant.connection == connection}


@transaction.atomic
def set_access(
    project: Project, user: User, connection: str, wanted: Collection[str], version: int | None = None
) -> None:
    history.lock(project)
    before, after = access_of(project, connection), set(wanted)
    if before == after:
        return
    history.require_version(project, version, thing(connection))
    project.connection_grants.filter(connection=connection, access__in=before - after).delete()
    for access in after - before:
        project.connection_grants.create(connection=connection, access=access)
    values = {"connection": connection, "access": sorted(after)}
    history.record(project, user, GRANT, values, changed=[thing(connection)])
