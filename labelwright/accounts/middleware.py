from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse

from labelwright.web.requests import from_script


class SignInRequired(LoginRequiredMiddleware):
    """A script gets 401, never the sign-in page, so the page stays as it is with its unsaved work."""

    def process_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None  # It asks for a token instead.
        return super().process_view(request, *args, **kwargs)

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if from_script(request):
            return HttpResponse("Signed out", status=401, content_type="text/plain")
        return super().handle_no_permission(request, view_func)
