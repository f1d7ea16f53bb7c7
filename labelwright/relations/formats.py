"""The format that a person's pages start from."""

from django.contrib.auth.models import User

from labelwright.files.writers import WRITERS
from labelwright.relations.models import FormatChoice

# Opened in a spreadsheet, it keeps 00501 and a 19-digit number as they are, which no CSV can.
_AT_FIRST = "xlsx"


def last_chosen(user: User) -> str:
    choice = FormatChoice.objects.filter(user=user).first()
    return choice.format if choice else _AT_FIRST


def remember(user: User, file_format: str) -> None:
    """Only a file's format: no page may start one key away from writing to a database."""
    if file_format in WRITERS:
        FormatChoice.objects.update_or_create(user=user, defaults={"format": file_format})
