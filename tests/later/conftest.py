import pytest

from tests.later.people import Analyst


@pytest.fixture
def analyst_of(client, api, make_project, run_jobs, tmp_path):
    def make(workflow, project=None):
        return Analyst(client, api, project or make_project(workflow), run_jobs, tmp_path)

    return make
