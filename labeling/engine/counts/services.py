"""The outside services that an operator can turn on. Each is off until its address is set."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from labelwright import environment
from labelwright.errors import LabelwrightError


@dataclass(frozen=True)
class Service:
    title: str
    setting: str
    """What its settings start with."""

    @property
    def url(self) -> str:
        url = environment.text(f"{self.setting}_URL")
        if url and not _is_web_address(url):
            # Not a BadSetting, which would show the address, and a password in it.
            raise LabelwrightError(
                f"{self.setting}_URL must be an address starting with http:// or https://."
            )
        return url

    def required_url(self) -> str:
        if not self.url:
            raise LabelwrightError(f"{self.title} is off. To turn it on, set {self.setting}_URL.")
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


MEDIAWIKI = Service("MediaWiki search", "LABELWRIGHT_MEDIAWIKI")
INFINIGRAM = Service("infini-gram", "LABELWRIGHT_INFINIGRAM")
CHAT = Service("Chat model", "LABELWRIGHT_CHAT")


def header_setting(name: str) -> str:
    value = environment.text(name)
    if not (value.isascii() and value.isprintable()):
        raise LabelwrightError(f"{name} goes into an HTTP header, so it must be one line of ASCII.")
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
