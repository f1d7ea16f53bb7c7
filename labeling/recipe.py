"""This workflow's recipe: each table's names and rules."""

from dataclasses import asdict, replace

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from labeling.engine import cells
from labeling.engine.recipe import RecipeColumn, RecipeTable
from labeling.models import Column, Decision
from labeling.selectors.tables import columns_in
from labeling.services.file_kinds import TABLES
from labelwright.imports.later.series import Series
from labelwright.imports.recipes.projects import ProjectRecipe
from labelwright.later_files.types import numbered
from labelwright.recipes.recipe import Recipe, Source, parse
from labelwright.relations.rules import as_stored
from labelwright.values.rules import Rules


class Recipes(ProjectRecipe):
    file_kind = TABLES.key
    values = [gettext_lazy("Of a column that you ignore, only its header and the form of its values.")]

    def refusal(self) -> str:
        return "" if self.series() else _("There is no table yet. Add one, and name its columns.")

    def warnings(self) -> list[str]:
        count = columns_in(self.project).filter(decision=None).count()
        text = ngettext("%d column has no approved name yet.", "%d columns have no approved name yet.", count)
        return [text % count] if count else []

    def make(self) -> Recipe:
        return Recipe("labeling", self.project.name, list(map(self._source, self.series())))

    def start(self, user: User, recipe: Recipe) -> None:
        for given in recipe.sources:
            source = self.project.sources.create()
            table = self.project.tables.create(source=source, name=given.known.name[:400])
            self.remember(source, given)
            for each in parse(RecipeTable, given.details).columns:
                column = table.columns.create(
                    place=each.place,
                    examples=[],
                    parser=each.parser or cells.TEXT,
                    recipe_parser=each.parser,
                    fingerprint={},
                    rules=each.rules and as_stored(each.rules),
                )
                if each.name or each.ignored:
                    Decision.objects.create(
                        column=column, name=each.name, ignored=each.ignored, decided_by=user
                    )

    def _source(self, series: Series) -> Source:
        stored = (
            Column.objects.filter(table__source=series.source).exclude(place=None).select_related("decision")
        )
        columns = [_column(each, has_files=bool(series.present)) for each in stored.order_by("place")]
        made, ignored = (
            self.source_of(series, asdict(RecipeTable(columns))),
            {numbered(each.place) for each in columns if each.ignored},
        )
        sketches = [each.hidden() if each.name in ignored else each for each in made.known.sketches]
        return replace(made, known=replace(made.known, sketches=sketches))


def _column(column: Column, *, has_files: bool) -> RecipeColumn:
    decision = getattr(column, "decision", Decision())
    return RecipeColumn(
        column.place or 0,
        decision.name,
        decision.ignored,
        Rules(decision.name, **column.rules) if column.rules and not decision.ignored else None,
        column.parser if any(column.examples) else column.recipe_parser,
        column.position is not None or not has_files,
    )
