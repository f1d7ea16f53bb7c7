from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.http import trigger_client_event

from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.web.errors import disk_full_response, error_response, is_disk_full
from labelwright.web.requests import from_script, go_back

_Handler = Callable[[HttpRequest], HttpResponse]

_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)


def content_security_policy(get_response: _Handler) -> _Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        return response

    return middleware


class Feedback:
    """Brings messages and LabelwrightErrors to the user, on a page or beside a fragment."""

    def __init__(self, get_response: _Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if "X-Upload" in request.headers and "Location" in response.headers:
            # The script that shows an upload's progress must not follow this, or it takes the messages.
            response.status_code, response["HX-Redirect"] = 200, response["Location"]
            del response["Location"]
        # One URL serves a page and its fragment: the Back button must never show the fragment.
        patch_vary_headers(response, ["HX-Request"])
        response.headers.setdefault("Cache-Control", "no-store")
        leaves_page = any(name in response.headers for name in ("HX-Redirect", "HX-Refresh", "Location"))
        # A poll must not take the messages that a page about to load should show.
        if from_script(request) and request.method == "POST" and not leaves_page:
            toasts = [{"text": str(note), "level": note.level_tag} for note in messages.get_messages(request)]
            if toasts:
                trigger_client_event(response, "toasts", {"toasts": toasts, "target": "body"})
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_disk_full(error):
            return disk_full_response(request)
        if not isinstance(error, LabelwrightError):
            return None
        if request.method == "POST" and not from_script(request):
            messages.error(request, str(error))
            return go_back(request)
        if isinstance(error, OutOfDate):
            text = f"{error} {_('Reload the page to see it as it is now.')}"
            return error_response(request, 409, _("That did not work"), text)
        return error_response(request, 422, _("That did not work"), str(error))


class IdsInRange(MiddlewareMixin):
    """No database holds a larger number, and SQLite fails when it is asked for one."""

    def process_view(self, request: HttpRequest, view: Any, args: Any, ids: dict) -> HttpResponse | None:
        for name, value in ids.items():
            if isinstance(value, int) and value >= 2**63:
                return error_response(request, 404, _("Not found"), _("%s is too large to be an id.") % name)
        return None
