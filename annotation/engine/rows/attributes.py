"""An attribute's rules, and those that its tagged values suggest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from itertools import chain
from statistics import quantiles

from annotation.engine.rows.mentions import mentions_by_attribute
from annotation.engine.types import Example
from labelwright.errors import LabelwrightError
from labelwright.files.ads.types import Described
from labelwright.translation import gettext as _
from labelwright.values import denials, loose, prose
from labelwright.values.dates import NUMERIC_DATE
from labelwright.values.formats import Evidence, Format, check_format, commonest_decimal
from labelwright.values.inference import likely_type
from labelwright.values.reader import YES
from labelwright.values.rules import Rules
from labelwright.values.types import ColumnType

LISTS = ("values", "words", "rejected_words")
_SURE_SHARE, _OFTEN = 0.8, 0.25
_ENOUGH_NUMBERS = 8
_CHARACTERS_FOR_CONVENTIONS = 150_000
# Where this share of the ads give several texts, they are a list, and no conflict.
_LIST_SHARE = 0.3


@dataclass(frozen=True)
class AttributeRules(Rules):
    repeat: str = "best"
    """What the cell holds when an ad gives several values: best, first, last, all, sum, min or max."""
    values: tuple[str, ...] = ()
    """Some that it is known to have. Unlike `allowed`, they rule out no other."""
    words: tuple[str, ...] = ()
    """Its metadata words."""
    rejected_words: tuple[str, ...] = ()
    """Those that a model took for its metadata, and a person did not."""
    field: str = ""
    """The one of the ads' own fields that gives it too."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in LISTS:
            object.__setattr__(self, name, tuple(getattr(self, name)))


@dataclass(frozen=True)
class Conventions:
    """How a corpus writes. `dataclasses.asdict` gives JSON from which it can be made again."""

    decimal: str = ""
    portuguese: bool = False
    date_order: str = ""
    units: dict[str, str] = field(default_factory=dict)
    """For each attribute, the commonest unit of its tagged values."""
    sizes: dict[str, list[float]] = field(default_factory=dict)
    """For each attribute, the lower and upper quartile of its tagged numbers."""
    answered: list[str] = field(default_factory=list)
    """The attributes that are often tagged with metadata alone, as `pets` is beside `pets: cats`."""

    @classmethod
    def learn(cls, texts: Sequence[str], examples: Iterable[Example] = ()) -> "Conventions":
        """A few hundred ads are enough, but dates are rare."""
        words = set(chain.from_iterable(map(str.split, texts)))
        order = Evidence().add(list(filter(NUMERIC_DATE.search, words))).format().date_order
        some = texts[:: sum(map(len, texts)) // _CHARACTERS_FOR_CONVENTIONS + 1]
        return cls(commonest_decimal(some), denials.is_portuguese(some), order).with_tags(examples)

    def renamed(self, names: Mapping[str, str]) -> "Conventions":
        """For another project's attributes."""
        return replace(
            self,
            units={names[name]: unit for name, unit in self.units.items() if name in names},
            sizes={names[name]: sizes for name, sizes in self.sizes.items() if name in names},
            answered=[names[name] for name in self.answered if name in names],
        )

    def with_tags(self, examples: Iterable[Example]) -> "Conventions":
        texts = defaultdict(list)
        ads, bare = Counter[str](), Counter[str]()
        for example in examples:
            named = {span.attribute for span in example.spans}
            ads.update(named)
            bare.update(named - {span.attribute for span in example.spans if not span.meta})
            for span in example.spans:
                if not span.meta:
                    start, end = prose.widened(example.text, span.start, span.end)
                    texts[span.attribute].append(example.text[start:end])
        units, sizes = {}, {}
        for name, own in texts.items():
            if unit := next(filter(None, Evidence().add(own).format().measures), ""):
                units[name] = unit
            numbers = [number for text in own if (number := loose.number(text)) is not None]
            if len(numbers) >= max(_ENOUGH_NUMBERS, len(own) / 2):
                sizes[name] = quantiles(numbers)[::2]
        answered = sorted(name for name in bare if bare[name] >= _OFTEN * ads[name])
        return replace(self, units=units, sizes=sizes, answered=answered)

    def overruled(self, decimal: str, date_order: str) -> "Conventions":
        check_format(decimal, date_order)
        return replace(self, decimal=decimal or self.decimal, date_order=date_order or self.date_order)

    def format_of(self, attribute: str) -> Format:
        """Each ad has its own author, so the corpus's decimal mark is only the usual one."""
        return Format(
            date_order=self.date_order,
            measures=(self.units[attribute],) if attribute in self.units else (),
            usual_decimal=self.decimal or ("," if self.portuguese else "."),
            portuguese=self.portuguese,
        )


def guess_rules(examples: Iterable[Example]) -> dict[str, AttributeRules]:
    """A boolean if it hardly ever has data, and else the type that nearly all its data have."""
    data: dict[str, list[str]] = defaultdict(list)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for name, mentions in mentions_by_attribute(example.text, example.spans).items():
            own = [
                [text for text in mention.data(example.text) if not _is_answer(text)] for mention in mentions
            ]
            data[name] += [text for texts in own for text in texts]
            several = len({text.casefold() for texts in own for text in texts}) > 1
            counts[name].update(ads=1, several=several, mentions=len(own), bare=own.count([]))
    return {name: _likeliest(name, data[name], own) for name, own in counts.items()}


def with_schema(guessed: Mapping[str, AttributeRules], schema: Sequence[Rules]) -> dict[str, AttributeRules]:
    """The schema's rules in the place of the guessed ones. Letter case does not count in a name."""
    names = {name.casefold(): name for name in guessed}
    if not any(rules.name.casefold() in names for rules in schema):
        message = _("The schema names none of the tagged attributes, which are %s.")
        raise LabelwrightError(message % ", ".join(guessed))
    given = {}
    for rules in schema:
        own = {key: value for key, value in asdict(rules).items() if key != "repeats"}
        own["repeat"] = "all" if getattr(rules, "repeats", False) else "best"
        name = names.get(rules.name.casefold(), rules.name)
        given[name] = replace(guessed.get(name, AttributeRules(name)), **own)
    return {**guessed, **given}


def of_training_set(described: Iterable[Described]) -> dict[str, AttributeRules]:
    found = {}
    for each in described:
        own = {name.name: getattr(each.rules, name.name) for name in fields(Rules)}
        lists = {name: getattr(each, name) for name in ("repeat", *LISTS, "field")}
        found[each.rules.name] = AttributeRules(**own, **lists)
    return found


def _is_answer(text: str) -> bool:
    return denials.is_bare_denial(text) or (text.lower() in YES and len(text) > 1)


def _likeliest(name: str, data: list[str], counts: Counter[str]) -> AttributeRules:
    if counts["bare"] >= _SURE_SHARE * counts["mentions"]:
        return AttributeRules(name, ColumnType.BOOLEAN)
    kind = likely_type(name, data, _SURE_SHARE)
    is_list = kind == ColumnType.TEXT and counts["several"] >= _LIST_SHARE * counts["ads"]
    # A few tagged ads cannot show that nobody will write 1.5 bathrooms.
    kind = ColumnType.NUMBER if kind == ColumnType.INTEGER else kind
    return AttributeRules(name, kind, repeat="all" if is_list else "best")
