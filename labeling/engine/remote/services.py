"""The outside services that an operator can turn on. Each is off until its address is set."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from labelwright import environment
from labelwright.errors import LabelwrightError
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop


@dataclass(frozen=True)
class Service:
    caption: str
    setting: str
    """What its settings start with."""

    @property
    def title(self) -> str:
        return _(self.caption)

    @property
    def url(self) -> str:
        url = environment.text(f"{self.setting}_URL")
        if url and not _is_web_address(url):
            # Not a BadSetting, which would show the address, and a password in it.
            message = _("%(prefix)s_URL must be an address starting with http:// or https://.")
            raise LabelwrightError(message % {"prefix": self.setting})
        return url

    def required_url(self) -> str:
        if not self.url:
            message = _("%(source)s is off. To turn it on, set %(prefix)s_URL.")
            raise LabelwrightError(message % {"source": self.title, "prefix": self.setting})
        return self.url

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def leaves_machine(self) -> bool:
        try:
            return not ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host != "localhost"


MEDIAWIKI = Service(gettext_noop("MediaWiki search"), "LABELWRIGHT_MEDIAWIKI")
INFINIGRAM = Service("infini-gram", "LABELWRIGHT_INFINIGRAM")
CHAT = Service(gettext_noop("Chat model"), "LABELWRIGHT_CHAT")


def header_setting(name: str) -> str:
    value = environment.text(name)
    if not (value.isascii() and value.isprintable()):
        message = _("%(setting)s goes into an HTTP header, so it must be one line of ASCII.")
        raise LabelwrightError(message % {"setting": name})
    return value


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        (parts.hostname or "").encode("idna")
        return (
            parts.scheme in {"http", "https"}
            and bool(parts.hostname)
            and parts.port != 0
            and url.isprintable()
        )
    except ValueError:
        return False
