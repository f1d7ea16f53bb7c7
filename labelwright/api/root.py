"""The JSON API. `urls.py` adds each app's router to it."""

from importlib.metadata import version

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import NinjaAPI, Swagger
from ninja.operation import Operation
from ninja.security import HttpBearer

from labelwright.accounts import tokens
from labelwright.api import jobs, projects
from labelwright.api.errors import handle_errors_of


class PersonalToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := tokens.owner(token):
            request.user = user
        return user


class _Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Generated clients are named after it, so it must not change when a module moves."""
        return operation.view_func.__name__


api = _Api(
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
handle_errors_of(api)
