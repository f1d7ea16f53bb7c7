"""Which evidence a run uses, and the paper's parameters. Light enough for a web page to import."""

from collections.abc import Sequence
from dataclasses import dataclass

from labeling.engine.counts.search import QueryKind
from labeling.engine.remote.cache import Budget, RequestCache
from labeling.engine.remote.services import CHAT, INFINIGRAM, MEDIAWIKI, Service
from labelwright.errors import LabelwrightError
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop


@dataclass(frozen=True)
class Source:
    key: str
    _title: str
    _description: str
    service: Service | None = None

    @property
    def title(self) -> str:
        return _(self._title)

    @property
    def description(self) -> str:
        return _(self._description)

    @property
    def enabled(self) -> bool:
        return not self.service or bool(self.service.url)

    @property
    def setting(self) -> str:
        """What the operator sets to turn it on; empty if it is always on."""
        return f"{self.service.setting}_URL" if self.service else ""

    @property
    def destination(self) -> str:
        """The host that is sent cell values; empty if there is none."""
        return self.service.host if self.service else ""

    @property
    def leaves_machine(self) -> bool:
        return self.service is not None and self.service.leaves_machine

    @property
    def privacy(self) -> str:
        place = {"host": self.destination or self.title}
        if self.leaves_machine:
            return _("Sampled cell values will leave this machine, for %(host)s.") % place
        if self.service:
            return _("Sampled cell values go to the service on this machine, at %(host)s.") % place
        return _("Cell values stay on this machine.")

    def budget(self) -> Budget | None:
        return RequestCache(self.service.url).budget() if self.service and self.enabled else None


SOURCES = {
    source.key: source
    for source in (
        Source(
            "model",
            gettext_noop("Built-in model"),
            gettext_noop("A small language model, a vocabulary and the kinds of value."),
        ),
        Source(
            "corpus",
            gettext_noop("Your documents"),
            gettext_noop("Real counts and snippets from text, JSONL, HTML or ZIP files."),
        ),
        Source(
            "mediawiki",
            MEDIAWIKI.caption,
            gettext_noop("Real counts and snippets from a wiki's search."),
            MEDIAWIKI,
        ),
        Source(
            "infinigram",
            INFINIGRAM.caption,
            gettext_noop("Real counts and snippets from a web crawl."),
            INFINIGRAM,
        ),
        Source(
            "chat",
            CHAT.caption,
            gettext_noop("Names proposed by an OpenAI-compatible endpoint, such as Ollama."),
            CHAT,
        ),
    )
}
QUERY_KINDS: dict[QueryKind, str] = {
    "near": gettext_noop("The label within a few words of the value"),
    "phrase": gettext_noop("The exact phrase “label value”, as in the paper"),
    "words": gettext_noop("The label and the value anywhere in a document"),
}
RANGES = {"values": (1, 200), "snippets": (1, 50), "list_length": (0, 100)}


@dataclass(frozen=True, kw_only=True)
class EvidenceOptions:
    """To JSON by `dataclasses.asdict`, and back by `EvidenceOptions(**data)`."""

    sources: Sequence[str] = ("model",)
    """Keys of SOURCES. Without "model", it is the paper's method alone."""
    query: QueryKind = "near"
    values: int = 10
    """k: the most values of a column that are searched for."""
    snippets: int = 10
    """m: the snippets read for each phrase."""
    list_length: int = 10
    """ℓ: the candidates kept for each column. With 0, none are looked for."""

    def __post_init__(self) -> None:
        if not self.sources:
            raise LabelwrightError(f"Choose at least one source of evidence: {', '.join(SOURCES)}.")
        for key in self.sources:
            if key not in SOURCES:
                raise LabelwrightError(f"The evidence is {key!r}, but must be among {', '.join(SOURCES)}.")
        object.__setattr__(self, "sources", tuple(key for key in SOURCES if key in self.sources))
        if self.query not in QUERY_KINDS:
            raise LabelwrightError(
                f"The query is {self.query!r}, but must be one of {', '.join(QUERY_KINDS)}."
            )
        for name, (least, most) in RANGES.items():
            if type(number := getattr(self, name)) is not int or not least <= number <= most:
                raise LabelwrightError(
                    f"{name} is {number!r}, but must be a whole number, {least} to {most}."
                )


def other_sources() -> list[Source]:
    """All but the model, which a project turns off in its choice of model."""
    return [source for source in SOURCES.values() if source.key != "model"]
