"""The JSON API. `urls.py` adds each app's router to it."""

from importlib.metadata import version

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.security import HttpBearer

from labelwright.accounts import tokens
from labelwright.api import jobs, projects
from labelwright.errors import LabelwrightError


class PersonalToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := tokens.owner(token):
            request.user = user
        return user


api = NinjaAPI(
    title="Labelwright",
    version=version("labelwright"),
    description="Send `Authorization: Bearer TOKEN`. Tokens are made under your name, in the web app.",
    auth=PersonalToken(),
    urls_namespace="api",
    # Swagger would otherwise send the page's address to an online validator.
    docs=Swagger(settings={"validatorUrl": None}),
)
api.add_router("/projects", projects.router)
api.add_router("/projects", jobs.router)


@api.exception_handler(LabelwrightError)
def _refused(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=422)


@api.exception_handler(PermissionDenied)
def _forbidden(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": "Your role does not allow that."}, status=403)
