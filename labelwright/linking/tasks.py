from labelwright.jobs.running import Run
from labelwright.linking import running
from labelwright.relations import catalogue


def link(run: Run) -> None:
    linking = run.project.linkings.filter(relation=run.job.subject).first()
    if linking and (base := catalogue.find(run.project, linking.relation)):
        running.run(linking, base, run.progress, run.saving)
