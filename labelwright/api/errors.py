"""Every refusal of the API is `{"detail": "a sentence"}`, and names its cause."""

import json
from collections.abc import Callable
from functools import cache

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import get_resolver
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.projects.access import visible_projects
from labelwright.web.requests import is_api

_Handler = Callable[[HttpRequest], HttpResponse]
_MOST_FAULTS = 10


def _refusal(status: int, detail: str, **headers: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status, headers=headers)


def handle_errors_of(api: NinjaAPI) -> None:
    api.exception_handler(LabelwrightError)(_refused)
    api.exception_handler(ValidationError)(_malformed)
    api.exception_handler(HttpError)(_unreadable)
    api.exception_handler(AuthenticationError)(_unknown_token)
    api.exception_handler(PermissionDenied)(_forbidden)
    api.exception_handler(Http404)(_absent)


def _refused(request: HttpRequest, error: Exception) -> HttpResponse:
    return _refusal(409 if isinstance(error, OutOfDate) else 422, str(error))


def _malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = [f"{'.'.join(map(str, each['loc'][1:]))}: {each['msg']}" for each in error.errors]
    return _refusal(422, "; ".join(faults[:_MOST_FAULTS]))


def _unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    cause = error.__cause__
    if isinstance(cause, json.JSONDecodeError):
        return _refusal(400, f"The body is not JSON: {cause}.")
    return _refusal(error.status_code, f"{error}: {cause}." if cause else str(error))


def _unknown_token(request: HttpRequest, error: Exception) -> HttpResponse:
    if request.headers.get("Authorization", "").lower().startswith("bearer "):
        detail = "That token is unknown or revoked, or its account is turned off."
    else:
        detail = "Send the header `Authorization: Bearer TOKEN`."
    return _refusal(401, detail, **{"WWW-Authenticate": "Bearer"})


def _forbidden(request: HttpRequest, error: Exception) -> HttpResponse:
    return _refusal(403, "Your role does not allow that.")


def _absent(request: HttpRequest, error: Exception) -> HttpResponse:
    ids = dict(request.resolver_match.kwargs) if request.resolver_match else {}
    project_id = ids.pop("project_id")
    project = visible_projects(request.user).filter(pk=project_id).first()  # type: ignore[arg-type]
    if project is None:
        return _refusal(
            404, f"There is no project {project_id}, or it is in the bin, or you are not a member."
        )
    wanted = ", ".join(f"{name} {value}" for name, value in ids.items()) or "this path"
    return _refusal(
        404, f"Project {project_id}, whose workflow is {project.workflow_key}, has nothing at {wanted}."
    )


def unrouted(get_response: _Handler) -> _Handler:
    """Middleware, for a path or a method that no operation has."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not is_api(request):
            return response
        if response.status_code == 405:
            allowed = ", ".join(sorted(response["Allow"].split(", ")))
            return _refusal(405, f"This path takes {allowed}, not {request.method}.", Allow=allowed)
        match = request.resolver_match
        if (match is None and response.status_code in {301, 404}) or (match and match.url_name == "api-root"):
            return _refusal(404, _why_unknown(request.path_info))
        return response

    return middleware


def _why_unknown(path: str) -> str:
    parts = path.rstrip("/").split("/")[2:]
    for route in _routes():
        pairs = list(zip(route, parts, strict=False))
        if len(route) != len(parts) or any(own != part for own, part in pairs if not own.startswith("<")):
            continue
        for own, part in pairs:
            kind, _, name = own.strip("<>").partition(":")
            if kind == "int" and not (part.isascii() and part.isdecimal()):
                return f"{name} must be a whole number, not “{part}”."
        if path.endswith("/"):
            return "No path of the API ends in a slash."
    return f"There is nothing at {path}. /api/docs lists the paths."


@cache
def _routes() -> list[list[str]]:
    """Each as its parts, such as `projects` and `<int:project_id>`."""
    _prefix, api = get_resolver().namespace_dict["api"]
    return [str(entry.pattern).split("/") for entry in api.url_patterns]
