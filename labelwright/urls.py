from importlib.util import find_spec

from django.urls import include, path

urlpatterns = [
    path("", include("labelwright.accounts.urls")),
    path("", include("labelwright.projects.urls")),
    path("projects/<int:project_id>/jobs/", include("labelwright.jobs.urls")),
    path("projects/<int:project_id>/relations/", include("labelwright.relations.urls")),
    *(
        path(f"projects/<int:project_id>/{app}/", include(f"{app}.urls"))
        for app in ("labeling", "annotation", "extraction")
        if find_spec(f"{app}.urls")
    ),
]

handler400 = "labelwright.web.errors.bad_request"
handler403 = "labelwright.web.errors.forbidden"
handler404 = "labelwright.web.errors.not_found"
handler500 = "labelwright.web.errors.server_error"
