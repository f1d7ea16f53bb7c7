from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from labelwright.files.writers import WRITERS
from labelwright.projects.access import get_project
from labelwright.projects.models import Project
from labelwright.relations import catalogue
from labelwright.relations.relation import Relation
from labelwright.web.downloads import file_download
from labelwright.web.requests import Request

_ROWS_A_PAGE = 100


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    relations = project.workflow.relations(project)
    if len(relations) == 1:
        return redirect("relations:browse", project.pk, relations[0].key)
    return render(request, "relations/index.html", {"project": project, "relations": relations})


@require_GET
def browse(request: Request, project_id: int, key: str) -> HttpResponse:
    project = get_project(request, project_id)
    relation = _relation(project, key)
    page = Paginator(range(relation.count()), _ROWS_A_PAGE).get_page(request.GET.get("page"))
    columns = relation.columns()
    start = (page.number - 1) * _ROWS_A_PAGE
    rows = [
        (row.origin, list(zip(columns, row.texts(), strict=True)))
        for row in relation.rows(start, start + _ROWS_A_PAGE)
    ]
    context = {"relation": relation, "columns": columns, "rows": rows, "page": page, "writers": WRITERS}
    return render(request, "relations/browse.html", {"project": project, **context})


@require_GET
def download(request: Request, project_id: int, key: str, file_format: str) -> FileResponse:
    relation = _relation(get_project(request, project_id), key)
    if file_format not in WRITERS:
        raise Http404
    writer = WRITERS[file_format]
    exact = file_format == "csv"
    rows = (row.cells if exact and row.cells is not None else row.values for row in relation.rows())
    return file_download(
        relation.name,
        writer.extension,
        writer.media_type,
        lambda out: writer.write(out, relation.columns(), rows),
    )


def _relation(project: Project, key: str) -> Relation:
    relation = catalogue.find(project, key)
    if relation is None:
        raise Http404
    return relation
