"""Makes a project's recipe, and starts a project from one. Each app has a `recipe` module for its part."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from django.contrib.auth.models import User
from django.db import DataError, IntegrityError, transaction
from django.http import FileResponse
from django.utils.module_loading import import_string

from labelwright.errors import LabelwrightError
from labelwright.imports import kinds
from labelwright.imports.importer import importer_of
from labelwright.imports.later import series as stored
from labelwright.imports.later.importer import LaterImporter
from labelwright.imports.later.series import Series
from labelwright.imports.models import File, Source
from labelwright.later_files.reading_choices import of_source
from labelwright.projects import changes, workflows
from labelwright.projects.models import Project
from labelwright.recipes import recipe as recipes
from labelwright.recipes.applying import applier_of
from labelwright.recipes.recipe import Recipe
from labelwright.web.downloads import file_download

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class ProjectRecipe(ABC):
    #: The key of the kind of file that a recipe is applied to.
    file_kind: str
    #: For the page: which of the user's values a recipe holds, besides what all do.
    values: Sequence["StrOrPromise"]

    def __init__(self, project: Project) -> None:
        self.project = project

    @property
    def page(self) -> str:
        """The name of the URL at which its files are added."""
        return kinds.get(self.file_kind).page

    def series(self) -> list[Series]:
        """The sources that are there, the oldest first."""
        importer = cast(LaterImporter, importer_of(File(project=self.project, kind=self.file_kind)))
        return [each for each in stored.of_project(importer) if each.present or each.recipe]

    @abstractmethod
    def refusal(self) -> str:
        """Why there is nothing to give yet, if that is so."""

    def warnings(self) -> Sequence[str]:
        """What a recipe would lack if it were made now."""
        return ()

    @abstractmethod
    def make(self) -> Recipe: ...

    @abstractmethod
    def start(self, user: User, recipe: Recipe) -> None:
        """Fills the new project, in a transaction. The recipe is sound."""

    def source_of(self, series: Series, details: dict[str, Any]) -> recipes.Source:
        return recipes.Source(replace(series.known, reading=of_source(series.known.reading)), details)

    def remember(self, source: Source, given: recipes.Source, series: int = 0) -> None:
        source.recipes.create(series=series, known=given.known.to_json())


def of(project: Project) -> ProjectRecipe:
    found: ProjectRecipe = import_string(workflows.of(project).recipe)(project)
    return found


def download(project: Project) -> FileResponse:
    own = of(project)
    if refusal := own.refusal():
        raise LabelwrightError(refusal)
    recipe = own.make()
    return file_download(
        project.name, recipes.EXTENSION, "application/zip", lambda out: recipes.write(recipe, out)
    )


def start(user: User, content: BinaryIO) -> Project:
    recipe = recipes.read(content)
    applier_of(recipe)
    try:
        with transaction.atomic():
            project = changes.create_project(user, recipe.name[:200], recipe.workflow)
            of(project).start(user, recipe)
    except (DataError, IntegrityError) as error:
        raise recipes.damaged() from error
    return project
