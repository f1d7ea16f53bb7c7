"""Error replies: a page for a browser, one plain sentence for its scripts, and JSON under the API."""

import errno

from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from labelwright.web.requests import from_script, is_api


def error_response(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    if is_api(request):
        return JsonResponse({"detail": text}, status=status)
    if from_script(request):
        return HttpResponse(text, status=status, content_type="text/plain; charset=utf-8")
    # Rendered without the request, whose session or body may be the thing that is broken.
    return HttpResponse(render_to_string("error.html", {"title": title, "text": text}), status=status)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, DatabaseError):
        cause = error.__cause__
        return (
            getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL"
            or getattr(cause, "sqlstate", "") == "53100"
        )
    return isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}


def disk_full_message() -> str:
    return _("The server's disk is full. Free some space and try again.")


def disk_full_response(request: HttpRequest) -> HttpResponse:
    return error_response(request, 507, _("That did not work"), disk_full_message())


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        text = _("That is too much text to paste. Save it as a file and upload that.")
    elif isinstance(exception, TooManyFilesSent):
        text = _("That is too many files at once. Upload at most 500 at a time.")
    elif isinstance(exception, TooManyFieldsSent):
        text = _("That is too many fields or parameters at once.")
    elif isinstance(exception, DisallowedHost):
        text = _("The request was not understood. If this address is new, set LABELWRIGHT_URL to it.")
    else:
        text = _("The request was not understood: %s") % exception
    return error_response(request, 400, _("Bad request"), text)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, _("Not allowed"), _("Your role does not allow that."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = _("This page is out of date, or cookies are blocked. Reload it and try again.")
    return error_response(request, 403, _("Please try again"), text)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = _("There is nothing here, or it belongs to a project that you are not a member of.")
    return error_response(request, 404, _("Not found"), text)


def server_error(request: HttpRequest) -> HttpResponse:
    text = _("Something went wrong on the server. Its log has the details.")
    return error_response(request, 500, _("Server error"), text)
