"""This workflow's recipe: the target, each site's mapping, and what the model learns from."""

from dataclasses import asdict

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from extraction.engine.recipe import RecipeSite, RecipeTarget
from extraction.engine.reshaping import rules as reshaping
from extraction.models import Column, Kind, Site, Target
from extraction.selectors import rows, sites
from extraction.services import targets
from extraction.tasks.training import training_data
from labelwright.imports.later.series import Series
from labelwright.imports.recipes.projects import ProjectRecipe
from labelwright.recipes.recipe import Recipe, Source, parse


class Recipes(ProjectRecipe):
    file_kind = Kind.RECORDS.value
    values = [
        gettext_lazy("The name of each site, and five values of each of its fields, mapped or not."),
        gettext_lazy(
            "The model, as what it learns from: up to 900 of each file of the target's rows, 200 of each "
            "site's labelled records, and 30 records of each approved file."
        ),
    ]

    def refusal(self) -> str:
        return (
            ""
            if Target.objects.filter(project=self.project).exists()
            else _("This project has no target yet. Set one first.")
        )

    def warnings(self) -> list[str]:
        waiting = Target.objects.get(project=self.project).open_sets().values_list("name", flat=True)
        return [_("These sites wait for a look: %s.") % ", ".join(sorted(set(waiting)))] if waiting else []

    def make(self) -> Recipe:
        target = Target.objects.get(project=self.project)
        columns, statuses = target.columns(), {each.site.source_id: each for each in sites.of_sites(target)}
        plain, cells, labelled = training_data(target, columns)
        examples = [
            (each.source, [(e.text, e.label, e.path, e.key) for e in each.elements]) for each in labelled
        ]
        builder = rows.RowBuilder(target, columns)
        units = {each.name: builder.units[each.pk] for each in columns if each.pk in builder.units}
        own = RecipeTarget(target.name, target.model, plain, cells, examples, units)
        sources = [self._site(each, statuses.get(each.source.pk), columns, builder) for each in self.series()]
        return Recipe("extraction", self.project.name, sources, asdict(own))

    def start(self, user: User, recipe: Recipe) -> None:
        own = parse(RecipeTarget, recipe.details)
        target = targets.create(self.project, user, own.name, own.columns, own.model)
        ids: dict[str | None, int] = {column.name: column.pk for column in target.columns()}

        def by_id(cells: list[list[str]]) -> list[dict[str, str]]:
            return [dict(zip(map(str, ids.values()), row, strict=False)) for row in cells]

        labelled = [
            (site, [(text, ids.get(label), *rest) for text, label, *rest in elements])
            for site, elements in own.labelled
        ]
        target.recipe = {"rows": by_id(own.rows), "labelled": labelled}
        target.save(update_fields=["recipe"])
        for given in recipe.sources:
            source, details = self.project.sources.create(), parse(RecipeSite, given.details)
            site = target.sites.create(source=source, name=given.known.name[:200], layout=details.layout)
            self.remember(source, given)
            for name, rule in details.reshapes.items():
                reshaping.check(rule, len(details.layout["slots"]))
                site.reshapes.create(column_id=ids[name], rule=reshaping.as_json(rule))
            if details.mapping is not None:
                site.approvals.create(
                    mapping=[(slot, ids.get(name)) for slot, name in details.mapping],
                    units={ids[name]: unit for name, unit in own.units.items()},
                    recipe={"examples": by_id(details.examples), "format": details.format},
                    created_by=user,
                )

    def _site(
        self, series: Series, status: sites.SiteStatus | None, columns: list[Column], builder: rows.RowBuilder
    ) -> Source:
        """With the mapping that its next file would join: none, if its last records wait."""
        site = Site.objects.get(source=series.source)
        last = status.record_sets[-1] if status else None
        approval = last.approval if last else site.approvals.filter(recipe__isnull=False).first()
        names: dict[int | None, str] = {column.pk: column.name for column in columns}
        written = last.format if last else approval.recipe["format"] if approval and approval.recipe else {}
        mapping = [(slot, names.get(pk)) for slot, pk in approval.mapping] if approval else None
        examples = builder.examples(approval) if approval else []
        reshapes = {names[pk]: rule for pk, rule in builder.reshapes[site.pk].items()}
        return self.source_of(series, asdict(RecipeSite(site.layout, mapping, examples, written, reshapes)))
