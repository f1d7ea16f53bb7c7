"""The one-time link that creates the first admin. It works only while there is no account."""

from django.conf import settings
from django.contrib.auth.forms import BaseUserCreationForm
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from filelock import FileLock


def is_needed() -> bool:
    return not User.objects.exists()


def link_path() -> str:
    return reverse("accounts:first_admin", args=[_token()])


def link_is_valid(token: str) -> bool:
    return is_needed() and constant_time_compare(token, _token())


def _token() -> str:
    return salted_hmac("labelwright.first-admin", "", algorithm="sha256").hexdigest()[:32]


def create(form: BaseUserCreationForm) -> User | None:
    """None if another tab was first."""
    with FileLock(settings.DATA_FOLDER / "first-admin.lock"):
        if not is_needed():
            return None
        form.instance.is_superuser = True
        return form.save()
