"""A polite JSON client for every outside service: cached, paced, budgeted, retried and cancellable."""

import email.utils
import json
import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextvars import copy_context
from functools import cache
from importlib.metadata import version
from typing import Any

import httpx

from labeling.engine.remote import reasons
from labeling.engine.remote.cache import Budget, RequestCache
from labeling.engine.remote.services import Service, header_setting
from labeling.engine.sources import SearchFailed
from labelwright import environment
from labelwright.files.text import storable
from labelwright.progress import Progress
from labelwright.translation import gettext as _

_ATTEMPTS = 4
_FIRST_BACK_OFF = 5.0  # Seconds, doubled each time.
_LONGEST_WAIT = 300.0
_LONGEST_HOLD = 86_400.0
_FAILURES_IN_A_ROW = 2
_LARGEST_REPLY = 5_000_000
_LONGEST_TEXT = 1000
_TICK = 0.2
_certificates = cache(httpx.create_ssl_context)  # Slow to load.


class TryAgain(SearchFailed):
    """A failure that may pass."""


class _BadRequest(SearchFailed):
    pass


class Client:
    """Serves one run. Once the service seems down it is asked nothing more, but the cache still answers.

    The `optional` fields are added to each JSON request, until the service refuses them.
    """

    def __init__(
        self,
        service: Service,
        *,
        per_minute: int,
        timeout: int,
        headers: Mapping[str, str] | None = None,
        optional: Mapping[str, Any] | None = None,
    ) -> None:
        self._service = service
        self._optional = dict(optional or {})
        self._url = service.required_url()
        self._cache = RequestCache(self._url)
        self._interval = 60 / environment.whole_number(f"{service.setting}_RATE", per_minute)
        self._timeout = environment.whole_number("LABELWRIGHT_QUERY_TIMEOUT", timeout)
        self._http = httpx.Client(
            headers={"User-Agent": _user_agent(), **(headers or {})},
            timeout=self._timeout,
            verify=_certificates(),
            trust_env=service.leaves_machine,  # A proxy would carry loopback traffic off the machine.
        )
        self._failures: list[str] = []

    def budget(self) -> Budget:
        return self._cache.budget()

    def close(self) -> None:
        self._http.close()

    def ask(self, read: Callable[[Any], Any], progress: Progress, *, path: str = "", **body: Any) -> Any:
        """POSTs `json=` or `data=`, and returns what `read` makes of the reply. Only that is cached.

        Cell values travel in the body, as addresses end up in logs. `read` raises SearchFailed or
        TryAgain for an error that came in a 200.
        """
        answer = self._cache.recall([path, body])
        if answer is not None:
            return answer
        if len(self._failures) >= _FAILURES_IN_A_ROW:
            raise SearchFailed(self._failures[-1])
        try:
            answer = self._ask_service(read, progress, path, body)
        except SearchFailed as error:
            self._failures.append(str(error))
            raise
        self._failures.clear()
        self._cache.remember([path, body], answer)
        return answer

    def _ask_service(self, read: Callable[[Any], Any], progress: Progress, path: str, body: Any) -> Any:
        sent = body | {"json": body["json"] | self._optional} if self._optional else body
        try:
            return self._retry(lambda: _understand(read, self._post(path, sent, progress)), progress)
        except _BadRequest as error:
            if not self._optional:
                raise
            named = [name for name in self._optional if name in str(error)]
            for name in named or list(self._optional):
                del self._optional[name]
        return self._ask_service(read, progress, path, body)

    def _retry(self, request: Callable[[], Any], progress: Progress) -> Any:
        for attempt in range(_ATTEMPTS - 1):
            self._await_turn(progress)
            try:
                return request()
            except TryAgain:
                self._cache.hold_off(_FIRST_BACK_OFF * 2**attempt)
        self._await_turn(progress)
        return request()

    def _await_turn(self, progress: Progress) -> None:
        while (seconds := self._cache.take_turn(self._interval)) != 0:
            if seconds is None:
                raise SearchFailed(
                    _("Today's query budget is spent (LABELWRIGHT_QUERY_BUDGET). It renews at midnight UTC.")
                )
            if seconds > _LONGEST_WAIT:
                message = _("It asked for no queries in the next %(minutes)d minutes.")
                raise SearchFailed(message % {"minutes": math.ceil(seconds / 60)})
            progress(self._step())
            time.sleep(min(seconds, _TICK))

    def _step(self) -> str:
        return _("Asking: %(source)s") % {"source": self._service.title}

    def _post(self, path: str, body: dict[str, Any], progress: Progress) -> bytes:
        """The request runs in a thread, so that a slow reply cannot keep a job from being cancelled."""
        deadline = time.monotonic() + self._timeout
        reply: Future[bytes] = Future()

        def fetch() -> None:
            try:
                reply.set_result(self._fetch(path, body, deadline))
            except Exception as error:
                reply.set_exception(error)

        progress(self._step())
        # The context carries the user's language.
        threading.Thread(target=copy_context().run, args=(fetch,), daemon=True).start()
        while not wait([reply], _TICK).done:
            progress(self._step())
            if time.monotonic() > deadline:
                raise self._timed_out()
        return reply.result()

    def _fetch(self, path: str, body: dict[str, Any], deadline: float) -> bytes:
        content = bytearray()
        url = self._url.rstrip("/") + path if path else self._url
        try:
            with self._http.stream("POST", url, **body) as response:
                if "Retry-After" in response.headers:
                    self._cache.hold_off(_seconds_until(response.headers["Retry-After"]))
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise self._timed_out()
                    if len(content) > _LARGEST_REPLY:
                        raise SearchFailed(_("Its reply was far too large."))
        except httpx.TimeoutException as error:
            raise self._timed_out() from error
        except httpx.HTTPError as error:
            message = _("The connection to %(host)s failed (%(error)s).")
            raise TryAgain(message % {"host": self._service.host, "error": error}) from error
        self._check_status(response, bytes(content))
        return bytes(content)

    def _check_status(self, response: httpx.Response, content: bytes) -> None:
        if response.is_success:
            return
        status, reason = response.status_code, reasons.in_refusal(self._service, response, content)
        facts = {
            "status": f"{status} {httpx.codes.get_reason_phrase(status)}".strip(),
            "prefix": self._service.setting,
        }
        if status in {408, 429} or response.is_server_error:
            message = _("It answered %(status)s.") % facts
            raise TryAgain(f"{message} {reason}".strip())
        # A redirect too: values go only where the operator said.
        message = _("It answered %(status)s; check the %(prefix)s_* settings.") % facts
        raise (_BadRequest if status in {400, 422} else SearchFailed)(f"{message} {reason}".strip())

    def _timed_out(self) -> TryAgain:
        message = _("It did not answer in %(seconds)d s (LABELWRIGHT_QUERY_TIMEOUT).")
        return TryAgain(message % {"seconds": self._timeout})


def reported(service: Service, reply: dict[str, Any]) -> str:
    """For `read` functions: the error that came in a 200."""
    return reasons.in_reply(service, reply) or _("It reported an error in place of an answer.")


def whole_count(number: object) -> int:
    """For `read` functions: null, text or a negative number must not pass for a count."""
    if type(number) is not int or number < 0:
        raise ValueError(number)
    return number


def plain(text: str) -> str:
    """For `read` functions: a reply's text on one line, and fit to be stored."""
    return storable(" ".join(text.split())[:_LONGEST_TEXT])


def contact() -> str:
    return header_setting("LABELWRIGHT_CONTACT")


def _user_agent() -> str:
    operator = f" ({contact()})" if contact() else ""
    return f"Labelwright/{version('labelwright')}{operator} httpx/{httpx.__version__}"


def _understand(read: Callable[[Any], Any], content: bytes) -> Any:
    if not content.strip():
        raise TryAgain(_("Its reply was empty."))
    try:
        return read(json.loads(content))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise TryAgain(_("Its reply was not in the documented form.")) from error


def _seconds_until(retry_after: str) -> float:
    """The header holds seconds or an HTTP date. If it is neither, the usual back-off applies."""
    try:
        if retry_after.strip().isdecimal():
            return min(int(retry_after), _LONGEST_HOLD)
        return min(email.utils.parsedate_to_datetime(retry_after).timestamp() - time.time(), _LONGEST_HOLD)
    except ValueError:
        return 0
