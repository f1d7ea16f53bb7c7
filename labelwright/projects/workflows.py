"""What each app offers to the pages that all of them share. Apps register in `AppConfig.ready()`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

# An `apps.py` imports this before any model can be loaded.
if TYPE_CHECKING:
    from django.contrib.auth.models import User
    from django_stubs_ext import StrOrPromise

    from labelwright.projects.models import Project


@dataclass(frozen=True)
class Tab:
    title: StrOrPromise
    url_name: str
    role: str = "analyst"
    #: The names of other URLs, below which it is the current one too.
    also: Sequence[str] = ()


@dataclass(frozen=True)
class Task:
    """Something that waits for a person, such as "12 ads to tag"."""

    text: str
    url: str


@dataclass(frozen=True)
class Workflow:
    key: str
    title: StrOrPromise
    description: StrOrPromise
    sample_name: StrOrPromise
    # In the order of the work, up to the table, which all share. Each URL takes only the project's id.
    tabs: Sequence[Tab]
    # The names of the URLs of the tab at which a project opens, and of the page of models and evidence.
    front_page: str
    advanced: str
    # Fills a project with the sample, and returns the URL at which to start.
    load_sample: Callable[[Project, User], str]
    # One line for the home page, such as "3 tables · 12 of 18 columns decided".
    summary: Callable[[Project], str]
    # Each is a `Relation`, which `relations.catalogue` hands out.
    relations: Callable[[Project], Sequence[Any]]
    # What this user could do next, given `project.role`.
    waiting: Callable[[Project, User], Sequence[Task]]
    # The dotted path of its `ProjectRecipe`.
    recipe: str
    # A template that is shown above each of the project's pages, the shared ones too.
    banner_template: str = ""


_workflows: dict[str, Workflow] = {}


def register(workflow: Workflow) -> None:
    _workflows[workflow.key] = workflow


def get(key: str) -> Workflow:
    return _workflows[key]


def of(project: Project) -> Workflow:
    return _workflows[project.workflow_key]


def registered() -> dict[str, Workflow]:
    return dict(_workflows)
