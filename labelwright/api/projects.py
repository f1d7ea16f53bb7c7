from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from labelwright.api.schemas import Name
from labelwright.errors import LabelwrightError
from labelwright.projects import access, changes, history, workflows
from labelwright.projects.models import HistoryEntry, Project, Role
from labelwright.web.requests import Request

router = Router(tags=["Projects"])


class ProjectIn(Schema):
    name: Name
    workflow: str = Field(description="labeling, annotation or extraction")


class ProjectOut(Schema):
    id: int
    name: str
    workflow: str = Field(alias="workflow_key")
    role: Role


class ChangeOut(Schema):
    id: int
    summary: str = Field(alias="words")
    user: str = Field(alias="user.username")
    created_at: datetime
    undone_at: datetime | None


@router.get("", response=list[ProjectOut])
@paginate
def list_projects(request: Request) -> QuerySet[Project]:
    return access.visible_projects(request.user).order_by("pk")


@router.post("", response={201: ProjectOut})
def create_project(request: Request, data: ProjectIn) -> Any:
    access.require_starter(request.user)
    if data.workflow not in workflows.registered():
        raise LabelwrightError(f"The workflow must be one of {', '.join(workflows.registered())}.")
    return Status(201, changes.create_project(request.user, data.name, data.workflow))


@router.get("/{int:project_id}", response=ProjectOut)
def get_project(request: Request, project_id: int) -> Project:
    return access.get_project(request, project_id, role=Role.ANNOTATOR)


@router.delete("/{int:project_id}", response={204: None})
def delete_project(request: Request, project_id: int) -> Any:
    """Moves it to the bin."""
    changes.move_to_bin(access.get_project(request, project_id, role=Role.ADMIN), request.user)
    return Status(204, None)


@router.get("/{int:project_id}/history", response=list[ChangeOut])
@paginate
def list_changes(request: Request, project_id: int) -> QuerySet[HistoryEntry]:
    """The newest first."""
    return (
        access.get_project(request, project_id)
        .history.select_related("user")
        .defer("payload")
        .order_by("-pk")
    )


@router.post("/{int:project_id}/history/{int:change_id}/undo", response=ChangeOut)
def undo_change(request: Request, project_id: int, change_id: int) -> HistoryEntry:
    project = access.get_project(request, project_id)
    entry = get_object_or_404(project.history, pk=change_id)
    history.undo_as(project.role, entry, request.user)
    entry.refresh_from_db()
    return entry
