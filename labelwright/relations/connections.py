"""The PostgreSQL databases that the operator has configured. Pages and logs know them by name only."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg
from django.utils.translation import gettext as _

from labelwright import environment
from labelwright.configuration import POSTGRES_TIMEOUTS
from labelwright.errors import LabelwrightError
from labelwright.projects.models import Project
from labelwright.relations.models import Access

_PREFIX = "LABELWRIGHT_CONNECTION_"
_SECONDS_TO_WAIT = 10


def configured() -> list[str]:
    """LABELWRIGHT_CONNECTION_SALES is called "sales"."""
    return sorted(_urls())


def granted(project: Project, access: Access) -> list[str]:
    names = project.connection_grants.filter(access=access).values_list("connection", flat=True)
    return sorted(_urls().keys() & set(names))


@contextmanager
def connect(project: Project, name: str, access: Access) -> Iterator[psycopg.Connection]:
    """One transaction, committed if the block ends well. PostgreSQL's refusals become LabelwrightErrors."""
    check_granted(project, name, access)
    connection = _open(name)
    try:
        with _cut_if_silent(connection, _urls()[name]), connection:
            connection.execute(f"SET LOCAL lock_timeout = '{_SECONDS_TO_WAIT}s'")
            # So that values read back in one spelling, and with all their digits.
            connection.execute("SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 1")
            yield connection
    except psycopg.Error as error:
        if error.sqlstate is None:
            raise LabelwrightError(_("The connection “%s” was lost.") % name) from None
        reason = (error.diag.message_primary or "").rstrip(".")
        raise LabelwrightError(
            _("PostgreSQL (“%(name)s”) refused: %(reason)s.") % {"name": name, "reason": reason}
        ) from None


def check_granted(project: Project, name: str, access: Access) -> None:
    """The refusal does not tell whether there is such a connection."""
    if name not in granted(project, access):
        if access == Access.READ:
            text = _("This project may not read from a connection called “%s”.")
        else:
            text = _("This project may not write to a connection called “%s”.")
        advice = _("A site admin can grant one to project %s, under Connections.") % project.pk
        raise LabelwrightError(f"{text % name} {advice}")


def check_configured(name: str) -> None:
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
    check_configured(name)
    try:
        return psycopg.connect(_urls()[name], client_encoding="UTF8", **POSTGRES_TIMEOUTS)
    except (psycopg.Error, ValueError) as error:
        cause = _cause(error)
    # Raised out here, so that the driver's message, which quotes parts of the URL, is chained to nothing.
    raise LabelwrightError(
        _("The connection “%(name)s” cannot be opened: %(cause)s. The operator sets it with %(setting)s.")
        % {"name": name, "cause": cause, "setting": _PREFIX + name.upper()}
    )


@contextmanager
def _cut_if_silent(connection: psycopg.Connection, url: str) -> Iterator[None]:
    """A statement may rightly take long, so it has no timeout. A second connection tells slow from silent."""
    ended = threading.Event()

    def watch(duplicate: socket.socket) -> None:
        with duplicate:
            while not ended.wait(_SECONDS_TO_WAIT):
                if _is_silent(url):
                    with suppress(OSError):
                        duplicate.shutdown(socket.SHUT_RDWR)
                    return

    duplicate = socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM)
    threading.Thread(target=watch, args=[duplicate], daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _is_silent(url: str) -> bool:
    try:
        psycopg.connect(url, **POSTGRES_TIMEOUTS).close()
    except psycopg.Error as error:  # A refusal is an answer too.
        return isinstance(error, psycopg.errors.ConnectionTimeout)
    return False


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
