from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from labelwright.api.root import api
from labelwright.imports.recipes import views as recipes
from labelwright.relations.views import grants
from labelwright.serving import health

_WORKFLOWS = ("labeling", "annotation", "extraction")

for _app in ("labelwright.imports", "labelwright.relations", "labelwright.linking", *_WORKFLOWS):
    api.add_router("/projects", f"{_app}.api.router")

urlpatterns = [
    path("api/", api.urls),
    path("language/", login_not_required(set_language), name="set_language"),
    path("health/", health.page, name="health"),
    path("health.json", health.endpoint, name="health_endpoint"),
    path("connections/", grants.index, name="connections"),
    path("connections/grant/", grants.grant, name="grant_connection"),
    path("from-recipe/", recipes.start, name="start_from_recipe"),
    path("projects/<int:project_id>/recipe/", recipes.page, name="recipe"),
    path("projects/<int:project_id>/recipe/download/", recipes.download, name="download_recipe"),
    path("", include("labelwright.accounts.urls")),
    path("", include("labelwright.projects.urls")),
    path("projects/<int:project_id>/jobs/", include("labelwright.jobs.urls")),
    path("projects/<int:project_id>/files/", include("labelwright.imports.urls")),
    path("projects/<int:project_id>/relations/", include("labelwright.relations.urls")),
    path("projects/<int:project_id>/relations/<slug:key>/links/", include("labelwright.linking.urls")),
    *(path(f"projects/<int:project_id>/{app}/", include(f"{app}.urls")) for app in _WORKFLOWS),
]

handler400 = "labelwright.web.errors.bad_request"
handler403 = "labelwright.web.errors.forbidden"
handler404 = "labelwright.web.errors.not_found"
handler500 = "labelwright.web.errors.server_error"
