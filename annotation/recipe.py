"""This workflow's recipe: the attributes, and the model of the last extraction."""

import hashlib
from dataclasses import asdict

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.engine.recipe import RecipeAttribute, RecipeCorpus, RecipeSeries
from annotation.engine.rows.attributes import LISTS
from annotation.models import Attribute, Corpus, StoredModel
from annotation.selectors.schema import Schema
from annotation.services import attributes
from annotation.services.files import ADS
from annotation.tasks.drift import sketches_of
from labelwright.imports.recipes.projects import ProjectRecipe
from labelwright.recipes.recipe import Recipe, parse
from labelwright.relations.rules import as_stored


class Recipes(ProjectRecipe):
    file_kind = ADS.key
    values = [
        gettext_lazy("Each attribute's guideline, known values and metadata words."),
        gettext_lazy("The model, which knows the words of your ads: names and phone numbers too."),
    ]

    def refusal(self) -> str:
        return "" if self._model() else _("There is no model yet. Tag some ads, and extract the rest.")

    def warnings(self) -> list[str]:
        corpus = Corpus.of(self.project)
        is_behind = not corpus.borrowed_model and corpus.extracted_at_change != corpus.changes
        return [
            _("It holds the last extraction's model. To add what was tagged since, extract again.")
        ] * is_behind

    def make(self) -> Recipe:
        corpus = Corpus.of(self.project)
        schema, model = Schema(corpus), self._model()
        assert model
        own = RecipeCorpus(
            [
                RecipeAttribute(str(each.pk), schema.maker.rules[str(each.pk)], each.guideline)
                for each in schema.attributes
            ],
            schema.conventions,
            {
                name: str(found.pk) if (found := schema.current(pk)) else None
                for name, pk in model.attribute_ids.items()
            },
            model.trained_on,
        )
        sources = [
            self.source_of(each, asdict(RecipeSeries(sketches_of(corpus, each.last) if each.last else [])))
            for each in self.series()
        ]
        return Recipe("annotation", self.project.name, sources, asdict(own), bytes(model.content))

    def start(self, user: User, recipe: Recipe) -> None:
        corpus, own = Corpus.of(self.project), parse(RecipeCorpus, recipe.details)
        ids = {each.id: _create(corpus, each).pk for each in own.attributes}
        # The model's tags of an attribute that was removed need one to belong to.
        removed = (
            corpus.attributes.create(name="-", colour=Attribute.Colour.BLUE, active=False).pk
            if None in own.model_names.values()
            else 0
        )
        corpus.source, corpus.conventions = (
            self.project.sources.create(),
            asdict(own.conventions.renamed({key: str(pk) for key, pk in ids.items()})),
        )
        corpus.save(update_fields=["source", "conventions"])
        corpus.stored_models.create(
            borrowed=True,
            trained_on=own.trained_on,
            attribute_ids={name: ids[key] if key else removed for name, key in own.model_names.items()},
            content=recipe.model,
            sha256=hashlib.sha256(recipe.model).hexdigest(),
        )
        for number, given in enumerate(recipe.sources, 1):
            self.remember(corpus.source, given, -number)  # No file has such an id.

    def _model(self) -> StoredModel | None:
        """One that is borrowed comes first, as in an extraction."""
        return (
            Corpus.of(self.project)
            .stored_models.filter(in_use=True)
            .defer("content")
            .order_by("borrowed")
            .last()
        )


def _create(corpus: Corpus, given: RecipeAttribute) -> Attribute:
    rules, constraints = given.rules, as_stored(given.rules)
    lists = {name: list(getattr(rules, name)) for name in LISTS}
    kind = constraints.pop("type")
    return attributes.create(
        corpus,
        rules.name,
        type=kind,
        constraints=constraints,
        repeats=rules.repeat,
        field=rules.field,
        guideline=given.guideline,
        **lists,
    )
