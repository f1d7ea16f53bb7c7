"""No form acts twice, whether it comes again by a second click, a reload or a retry.

`{% form_tokens %}` gives each form a random id. `static/labelwright/repeats.js` is the browser's half.
"""

from collections.abc import Callable
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.db import DatabaseError, IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from labelwright.web.errors import disk_full_response, is_disk_full
from labelwright.web.models import SentForm
from labelwright.web.requests import go_back, go_to
from labelwright.web.secrets import digest

FORM_ID = "form_id"
# A tab that is left open can be reloaded for as long as its sign-in lasts.
_REMEMBERED_FOR = timedelta(days=14)
_SENT = "labelwright.sent_form"


class RefuseRepeats:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if sent := request.META.get(_SENT):
            location = response.get("Location") or response.get("HX-Redirect")
            # What was refused may be tried again, and a download fetched again.
            if response.status_code >= 400 or response.streaming:
                sent.delete()
            elif location:
                # Not its query, which may quote data.
                SentForm.objects.filter(pk=sent.pk).update(led_to=urlsplit(location).path)
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        # A visitor's forms sign in, which must set its cookie each time, or use up a link.
        if request.method != "POST" or not request.user.is_authenticated or FORM_ID not in request.POST:
            return None
        content = _digest_of(request)
        try:
            with transaction.atomic():
                SentForm.objects.filter(sent_at__lt=timezone.now() - _REMEMBERED_FOR).delete()
                request.META[_SENT] = SentForm.objects.create(digest=content)
        except IntegrityError:
            messages.info(request, _("That was sent already, so it was not done again."))
            led_to = SentForm.objects.filter(pk=content).values_list("led_to", flat=True).first()
            return go_to(request, led_to) if led_to else go_back(request)
        except DatabaseError as error:
            if is_disk_full(error):
                return disk_full_response(request)
            raise
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> None:
        if sent := request.META.pop(_SENT, None):
            sent.delete()


def _digest_of(request: HttpRequest) -> str:
    """With its values, since a form that is gone back to and changed asks for something else."""
    fields = [pair for pair in request.POST.lists() if pair[0] != "csrfmiddlewaretoken"]
    files = [(file.name, file.size) for _name, chosen in request.FILES.lists() for file in chosen]
    return digest(repr((request.user.pk, request.get_full_path(), fields, files)))
