"""What every reader of ads offers, and the checks that every ad passes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from labelwright.files import limits
from labelwright.files.ads.prose import likely_columns
from labelwright.files.ads.types import Ad, Described, Options, Span
from labelwright.files.errors import Doubt, Problem, Problems
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _


class AdSource(ABC):
    """An opened file. `problems` and `doubts` are complete once `items()` has been read through."""

    format: str
    encoding = ""
    problems: Problems
    #: Only a training set has more to say of its attributes than their names.
    attributes: Sequence[Described] = ()

    def __init__(self, options: Options) -> None:
        self.options = options
        #: The columns or keys that could hold the text, and the one that is taken to.
        self.columns: list[str] = []
        self.column = ""
        #: The questions that the file leaves open, by the option that settles each.
        self.doubts: dict[str, Doubt] = {}
        self._spellings: dict[str, str] = {}

    def items(self) -> Iterator[Ad | Problem]:
        """One for each item of the file, in order: the ad, or why it was rejected."""
        limits.ATTRIBUTES.check(len(self.attributes))
        most, longest = limits.ROWS.value, limits.CELL_LENGTH.value
        for count, item in enumerate(self.unchecked()):
            if count == most:
                raise limits.ROWS.refusal()
            if isinstance(item, Problem):
                yield item
            elif not item.text.strip():
                yield self._reject(item.line, _("The ad is empty."))
            elif len(item.text) > longest:
                yield self._reject(item.line, str(limits.CELL_LENGTH.refusal(_("The ad"))))
            else:
                yield self._with_sound_spans(item) if item.spans or item.fault or item.unchecked else item

    def unchecked(self) -> Iterator[Ad | Problem]:
        """Ads as the file has them, for an archive to check along with those of its other files."""
        return self._read()

    @abstractmethod
    def _read(self) -> Iterator[Ad | Problem]: ...

    def _reject(self, line: int, message: str) -> Problem:
        return self.problems.add(line, message, rejected=True)

    def _guess_column(self, samples: Mapping[str, list[str]]) -> str:
        likely = likely_columns(samples)
        if len(likely) > 1:
            examples = {name: " ".join(max(samples[name], key=len, default="").split()) for name in samples}
            names = likely + [name for name in samples if name not in likely]
            message = _("The ads could be in “%(first)s” or in “%(second)s”.")
            self.doubts["column"] = Doubt(
                "column",
                message % {"first": likely[0], "second": likely[1]},
                tuple((name, f"{name}: {examples[name][:60]}") for name in names),
            )
        return likely[0]

    def _respelt(self, span: Span) -> Span:
        """`Rent` and `rent` are one attribute, spelt as the file first has it."""
        first = self._first_spelling(span.attribute)
        return span if first == span.attribute else span._replace(attribute=first)

    def _first_spelling(self, name: str) -> str:
        if (folded := name.casefold()) not in self._spellings:
            limits.ATTRIBUTES.check(len(self._spellings) + 1)
        return self._spellings.setdefault(folded, name)

    def _with_sound_spans(self, ad: Ad) -> Ad:
        distinct = sorted(set(map(self._respelt, ad.spans)))
        if len(distinct) < len(ad.spans):
            self.problems.add(ad.line, _("A span that is given twice was kept once."))
        inside = tuple(span for span in distinct if 0 <= span.start < span.end <= len(ad.text))
        fault = ad.fault or _out_of_range(distinct, len(ad.text)) or _overlap(inside, ad.text)
        if fault:
            self.problems.add(ad.line, fault + " " + _("The ad is kept out of training."))
        unchecked = tuple(map(self._first_spelling, ad.unchecked))
        return replace(ad, spans=inside, fault=fault, tagged=ad.tagged and not fault, unchecked=unchecked)


class TextSource(AdSource):
    """A format that is one text file."""

    def __init__(self, text: TextFile, options: Options) -> None:
        super().__init__(options)
        self._text = text
        self.problems = text.problems
        self.encoding = text.encoding
        if text.encoding_doubt:
            self.doubts["encoding"] = text.encoding_doubt

    def unchecked(self) -> Iterator[Ad | Problem]:
        yield from self._read()
        self.encoding = self._text.encoding
        if self._text.encoding_doubt:
            self.doubts["encoding"] = self._text.encoding_doubt


def first_row_doubt(first: str) -> Doubt:
    message = _("The first row, “%s”, could be an ad or a heading.") % first.strip()
    return Doubt("first_row", message, (("data", _("An ad")), ("header", _("A heading"))))


def _out_of_range(spans: Iterable[Span], length: int) -> str:
    for span in spans:
        if span.start >= span.end:
            return _("The span %s does not end after its start.") % _described(span)
        if span.start < 0 or span.end > length:
            message = _("The span %(span)s lies outside the text, which has %(length)d characters.")
            return message % {"span": _described(span), "length": length}
    return ""


def _overlap(spans: Iterable[Span], text: str) -> str:
    for first, second in pairwise(spans):
        if second.start < first.end:
            shared = text[second.start : min(first.end, second.end)][:40]
            names = {"first": _described(first), "second": _described(second), "words": shared}
            return _("The spans %(first)s and %(second)s overlap at “%(words)s”.") % names
    return ""


def _described(span: Span) -> str:
    return f"({span.start}, {span.end}, {span.label})"
