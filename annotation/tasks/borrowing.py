"""Applies the model of one project to the corpus of another."""

from django.utils.translation import gettext as _

from annotation import attributes, jobs
from annotation.examples import tagged_examples
from annotation.models import Corpus
from annotation.schema import Schema
from annotation.tasks.training import MOST_FOR_EXTRACTION, Model, own_model, store
from labelwright.errors import LabelwrightError
from labelwright.jobs.running import Run
from labelwright.projects import history
from labelwright.projects.access import visible_projects
from labelwright.projects.models import Role


def borrow(run: Run) -> None:
    """Copies the model and its attributes, so that later work in either project leaves the other alone."""
    project = visible_projects(run.user, Role.ANALYST).filter(pk=run.arguments["project"]).first()
    if project is None:
        raise LabelwrightError(_("That project is gone, or is one that you cannot read."))
    corpus, source = Corpus.of(run.project), Corpus.of(project)
    schema = Schema(source)
    examples = [example for _ad, example in tagged_examples(source, schema, MOST_FOR_EXTRACTION)]
    model = own_model(run, source, examples)
    with run.saving():
        ids = {}
        for theirs in schema.attributes:
            ours = Schema(corpus).named(theirs.name) or attributes.create(
                corpus, theirs.name, type=theirs.type, repeats=theirs.repeats, guideline=theirs.guideline
            )
            ids[str(theirs.pk)] = ours.pk
        store(corpus, Model(model.tagger, ids), trained_on=len(examples), lender=project)
        # Not by its name: those who read this project's history need not be in that one.
        history.record(run.project, run.user, jobs.BORROW.key, _("Took the model of another project"), {})
        jobs.relearn(corpus, run.user)
        jobs.start(corpus, run.user, jobs.EXTRACT)
