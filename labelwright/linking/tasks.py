"""The job that links a relation's rows, and makes the two tables."""

from contextlib import suppress

from labelwright.jobs.running import Run
from labelwright.linking import running
from labelwright.linking.relation import relations_of
from labelwright.relations import catalogue
from labelwright.relations.parts import refreshing
from labelwright.relations.parts.planning import Plan


def link(run: Run) -> None:
    linking = run.project.linkings.filter(relation=run.job.subject).first()
    if linking and (base := catalogue.find(run.project, linking.relation)):
        for relation in relations_of(running.run(linking, base, run.progress, run.saving)):
            with suppress(refreshing.Overtaken):
                refreshing.refresh(Plan(relation), run.progress, run.saving)
