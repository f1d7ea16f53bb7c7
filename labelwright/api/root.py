"""The JSON API. `urls.py` adds each app's router to it."""

from importlib.metadata import version

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import ValidationError
from ninja.operation import Operation
from ninja.security import HttpBearer

from labelwright.accounts import tokens
from labelwright.api import jobs, projects
from labelwright.errors import LabelwrightError, OutOfDate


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


@api.exception_handler(LabelwrightError)
def _refused(request: HttpRequest, error: Exception) -> HttpResponse:
    status = 409 if isinstance(error, OutOfDate) else 422
    return api.create_response(request, {"detail": str(error)}, status=status)


@api.exception_handler(ValidationError)
def _malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    """In a sentence, as every other error is."""
    faults = [f"{'.'.join(map(str, each['loc'][1:]))}: {each['msg']}" for each in error.errors]
    return api.create_response(request, {"detail": "; ".join(faults)}, status=422)


@api.exception_handler(PermissionDenied)
def _forbidden(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": "Your role does not allow that."}, status=403)
