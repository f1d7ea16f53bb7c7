"""What views need to know about a request, and the replies that they share."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails


class Request(HttpRequest):
    """A request as a view gets it: past the sign-in and htmx middleware."""

    user: User
    htmx: HtmxDetails


def from_script(request: HttpRequest) -> bool:
    """True for htmx and for `post` in requests.js, neither of which can show a whole page."""
    return "HX-Request" in request.headers or request.headers.get("X-Requested-With") == "fetch"


def is_api(request: HttpRequest) -> bool:
    return f"{request.path_info}/".startswith("/api/")


def page_of(request: HttpRequest, items: Any, size: int) -> Page:
    """The page that the request asks for, as components/pages.html wants it."""
    return Paginator(items, size).get_page(request.GET.get("page"))


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    """Sends the whole window to `url`, whether a form or htmx asked."""
    return HttpResponseClientRedirect(url) if from_script(request) else HttpResponseRedirect(url)


def go_back(request: HttpRequest) -> HttpResponse:
    referrer = request.headers.get("Referer", "")
    return go_to(request, referrer if url_has_allowed_host_and_scheme(referrer, request.get_host()) else "/")


def absolute_url(request: HttpRequest, path: str) -> str:
    """For a link that is sent to someone else."""
    return settings.PUBLIC_ORIGIN + path if settings.PUBLIC_ORIGIN else request.build_absolute_uri(path)


def sign_in_as(request: HttpRequest, user: User) -> None:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
