from types import SimpleNamespace

import pytest

from labelwright.errors import LabelwrightError
from labelwright.jobs import kinds, queue, recovery, running
from labelwright.jobs.models import Job, State


@pytest.fixture
def work(make_project, user, monkeypatch):
    """A job of `size` parts. `before[n]` is called once, as part n starts."""
    work = SimpleNamespace(size=4, calls=[], before={})

    def part(run):
        work.before.pop(run.arguments["number"], lambda: None)()
        with run.saving():
            work.calls.append(run.arguments["prefix"] + str(run.arguments["number"]))
        run.notice("Some were odd.")

    functions = {
        "plan": lambda run: run.split("Counting", [{"number": n} for n in range(work.size)]),
        "part": part,
        "finish": lambda run: work.calls.append("finish"),
    }
    kind = kinds.JobKind("test", "Testing", "plan", part_function="part", finish_function="finish")
    monkeypatch.setitem(kinds._kinds, "test", kind)
    monkeypatch.setattr(running, "import_string", functions.get)
    work.job = queue.start(make_project("labeling"), user, "test", arguments={"prefix": "p"})
    return work


def state(work):
    work.job.refresh_from_db()
    return work.job.state, work.job.done


def test_the_parts_run_then_the_finish_and_only_the_whole_remains(work, run_jobs):
    run_jobs()
    assert work.calls == ["p0", "p1", "p2", "p3", "finish"]
    assert (state(work), work.job.notices) == ((State.DONE, 4), ["Some were odd."])
    assert Job.objects.count() == 1


def test_no_parts_still_finishes(work, run_jobs):
    work.size = 0
    run_jobs()
    assert (work.calls, state(work)) == (["finish"], (State.DONE, 0))


def fail():
    raise LabelwrightError("Part two is bad.")


@pytest.mark.parametrize("ending", [State.FAILED, State.CANCELLED])
def test_a_retry_goes_on_from_the_parts_that_are_done(work, run_jobs, user, ending):
    work.before[2] = fail if ending == State.FAILED else lambda: queue.cancel(work.job)
    run_jobs(may_fail=True)
    assert (work.calls, state(work)) == (["p0", "p1"], (ending, 2))
    assert work.job.error == ("Part two is bad." if ending == State.FAILED else "")

    assert queue.retry(work.job, user) == work.job
    run_jobs()
    assert (work.calls, state(work)) == (["p0", "p1", "p2", "p3", "finish"], (State.DONE, 4))


def test_a_dead_worker_costs_only_the_part_that_it_had(work):
    work.before[1] = lambda: recovery.worker_started("one", "long")
    while job := Job.objects.filter(state=State.QUEUED).order_by("pk").first():
        running.run_job(job.pk, "one")
    assert (work.calls, state(work)) == (["p0", "p1", "p2", "p3", "finish"], (State.DONE, 4))
