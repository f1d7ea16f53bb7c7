"""Which evidence a run uses, and the paper's parameters. Light enough for a web page to import."""

from collections.abc import Sequence
from dataclasses import dataclass

from labeling.engine.counts.ledger import Budget, Ledger
from labeling.engine.counts.search import NEAR_WORDS, QueryKind
from labeling.engine.counts.services import CHAT, INFINIGRAM, MEDIAWIKI, Service
from labelwright.errors import LabelwrightError


@dataclass(frozen=True)
class Source:
    key: str
    title: str
    description: str
    service: Service | None = None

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
        if self.leaves_machine:
            return f"Sampled cell values will leave this machine, for {self.destination or 'that service'}."
        if self.service:
            return f"Sampled cell values go to the service on this machine, at {self.destination}."
        return "Cell values stay on this machine."

    def budget(self) -> Budget | None:
        return Ledger(self.service.url).budget() if self.service and self.enabled else None


SOURCES = {
    source.key: source
    for source in (
        Source("model", "Built-in model", "A small language model, a vocabulary and the kinds of value."),
        Source("corpus", "Your documents", "Real counts and snippets from text, JSONL, HTML or ZIP files."),
        Source("mediawiki", MEDIAWIKI.title, "Real counts and snippets from a wiki's search.", MEDIAWIKI),
        Source("infinigram", INFINIGRAM.title, "Real counts and snippets from a web crawl.", INFINIGRAM),
        Source("chat", CHAT.title, "Names proposed by an OpenAI-compatible endpoint, such as Ollama.", CHAT),
    )
}
QUERY_KINDS: dict[QueryKind, str] = {
    "near": f"The label within {NEAR_WORDS} words of the value",
    "phrase": "The exact phrase “label value”, as in the paper",
    "words": "The label and the value anywhere in a document",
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
