"""Applies the model of one project to the corpus of another."""

from dataclasses import asdict, replace

from django.utils.translation import gettext as _

from annotation.engine.rows.attributes import LISTS, Conventions
from annotation.models import Corpus
from annotation.selectors.examples import training_examples
from annotation.selectors.schema import Schema
from annotation.services import attributes, jobs, settings
from annotation.tasks.training import MOST_FOR_EXTRACTION, Model, own_model, store
from labelwright.errors import LabelwrightError
from labelwright.jobs.running import Run
from labelwright.projects.access import visible_projects
from labelwright.projects.models import Role


def borrow(run: Run) -> None:
    """Copies the model and its attributes, so that later work in either project leaves the other alone."""
    project = visible_projects(run.user, Role.ANALYST).filter(pk=run.arguments["project"]).first()
    if project is None:
        raise LabelwrightError(_("That project is gone, or is one that you cannot read."))
    corpus, source = Corpus.of(run.project), Corpus.of(project)
    schema = Schema(source)
    examples = training_examples(source, schema, MOST_FOR_EXTRACTION)
    model = own_model(run, source, examples)
    with run.saving():
        ids = {}
        for theirs in schema.attributes:
            ours = Schema(corpus).named(theirs.name) or attributes.create(
                corpus,
                theirs.name,
                type=theirs.type,
                repeats=theirs.repeats,
                constraints=theirs.constraints,
                guideline=theirs.guideline,
                **{name: getattr(theirs, name) for name in LISTS},
            )
            ids[str(theirs.pk)] = ours.pk
        _take_conventions(corpus, schema.conventions.with_tags(examples), ids)
        stored = store(corpus, Model(model.tagger, ids), trained_on=len(examples), lender=project)
        settings.use_borrowed_model(corpus, run.user, stored)
        jobs.start(corpus, run.user, jobs.EXTRACT)


def _take_conventions(corpus: Corpus, theirs: Conventions, ids: dict[str, int]) -> None:
    """A model's language and units go with it. A few short ads would not show them."""
    corpus.lock()
    ours = Conventions(**corpus.conventions)
    taken = replace(
        theirs.renamed({name: str(pk) for name, pk in ids.items()}),
        decimal=ours.decimal or theirs.decimal,
        date_order=ours.date_order or theirs.date_order,
    )
    corpus.conventions = asdict(taken)
    corpus.save(update_fields=["conventions"])
