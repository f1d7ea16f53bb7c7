"""The PostgreSQL databases that the operator has configured. Pages and logs know them by name only."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.utils.translation import gettext as _

from labelwright import environment
from labelwright.errors import LabelwrightError

_PREFIX = "LABELWRIGHT_CONNECTION_"
_SECONDS_TO_WAIT = 10


def names() -> list[str]:
    """LABELWRIGHT_CONNECTION_SALES is called "sales"."""
    return sorted(_urls())


@contextmanager
def connect(name: str) -> Iterator[psycopg.Connection]:
    """One transaction, committed if the block ends well. PostgreSQL's refusals become LabelwrightErrors."""
    connection = _open(name)
    try:
        with connection:
            connection.execute(f"SET LOCAL lock_timeout = '{_SECONDS_TO_WAIT}s'")
            yield connection
    except psycopg.Error as error:
        if error.sqlstate is None:
            raise LabelwrightError(_("The connection “%s” was lost.") % name) from None
        reason = (error.diag.message_primary or "").rstrip(".")
        raise LabelwrightError(
            _("PostgreSQL (“%(name)s”) refused: %(reason)s.") % {"name": name, "reason": reason}
        ) from None


def check_name(name: str) -> None:
    if name not in _urls():
        raise LabelwrightError(
            _("There is no connection called “%(name)s”. The operator adds one with %(setting)s.")
            % {"name": name, "setting": f"{_PREFIX}{name.upper() or 'NAME'}"}
        )


def _urls() -> dict[str, str]:
    return {
        setting.removeprefix(_PREFIX).lower(): environment.text(setting)
        for setting in os.environ
        if setting.startswith(_PREFIX) and setting != _PREFIX and environment.text(setting)
    }


def _open(name: str) -> psycopg.Connection:
    check_name(name)
    try:
        return psycopg.connect(_urls()[name], connect_timeout=_SECONDS_TO_WAIT, client_encoding="UTF8")
    except (psycopg.Error, ValueError) as error:
        cause = _cause(error)
    # Raised out here, so that the driver's message, which quotes parts of the URL, is chained to nothing.
    raise LabelwrightError(
        _("The connection “%(name)s” cannot be opened: %(cause)s. The operator sets it with %(setting)s.")
        % {"name": name, "cause": cause, "setting": _PREFIX + name.upper()}
    )


def _cause(error: Exception) -> str:
    if not isinstance(error, psycopg.OperationalError):
        return _("its URL is not valid")
    causes = {
        "password": _("the user or password was refused"),
        "pg_hba": _("the server does not accept this user from here"),
        'role "': _("the user or password was refused"),
        'database "': _("the database does not exist, or is closed to this user"),
        "too many": _("the server has too many connections"),
        "SSL": _("no secure connection could be made"),
    }
    return next(
        (text for sign, text in causes.items() if sign in str(error)), _("the server does not answer")
    )
