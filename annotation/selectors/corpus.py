from annotation.models import Corpus
from labelwright.projects.access import get_project
from labelwright.projects.models import Role
from labelwright.web.requests import Request


def get_corpus(request: Request, project_id: int, role: str = Role.ANALYST) -> Corpus:
    return Corpus.of(get_project(request, project_id, "annotation", role))
