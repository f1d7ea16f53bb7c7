"""What a table's name, its title lines and a person's description say that it is about."""

import re
from collections.abc import Iterable

from labelwright.learning import wordnet
from labelwright.learning.names import text
from labelwright.learning.names.vocabulary import Vocabulary
from labelwright.values import dates
from labelwright.values.text import fold

_MOST_WORDS = 12
# These name any file.
_EMPTY = re.compile(
    "table|tabela|sheet|planilha|folha|data|dados|dataset|file|arquivo|export|exported|dump|download|report"
    "|relatorio|final|copy|copia|new|old|test|sample|untitled|pasted|colada|input|output|out|temp|tmp|stdin|all"
    "|csv|tsv|txt|xlsx|xlsm|xls|ods|json|jsonl|html|parquet|gz|of|the|and|for|in|to|from|de|do|da|em|e"
)


def words(titles: Iterable[str]) -> list[str]:
    """Without numbers, months and words that say nothing."""
    found = [word for title in titles for word in text.words(text.spoken(title))]
    telling = (w for w in found if len(w) > 1 and not _EMPTY.fullmatch(fold(w)) and not dates.is_month(w))
    return list(dict.fromkeys(telling))[:_MOST_WORDS]


def subjects(title: Iterable[str], vocabulary: Vocabulary) -> dict[str, float]:
    """Those that the title's words name: 1 by the subject's own word, less by another, more by a phrase."""
    forms = {form for word in title for form in _forms(word)}
    found: dict[str, float] = {}
    for subject in vocabulary.subjects if forms else ():
        own = (subject, vocabulary.label(subject, "pt") or subject)
        phrases = dict.fromkeys(vocabulary.titles.get(subject, ()), 0.8) | dict.fromkeys(own, 1.0)
        for phrase, weight in phrases.items():
            needed = [fold(word) for word in phrase.split() if not _EMPTY.fullmatch(word)]
            if needed and forms.issuperset(needed):
                found[subject] = max(found.get(subject, 0.0), weight + 0.4 * (len(needed) > 1))
    return found


def language(title: Iterable[str], vocabulary: Vocabulary) -> str:
    """Whoever names a file "sales" wants English names, whatever its cells hold. Empty if unsure."""
    known = [
        (any(form in vocabulary.kinds for form in forms), any(map(vocabulary.english, forms)))
        for forms in map(_forms, title)
    ]
    lead = sum(english - portuguese for english, portuguese in known)
    return "en" if lead > 0 else "pt" if lead < 0 else ""


def in_english(title: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    """Of a Portuguese title. Words that the vocabulary lacks stay."""
    return [next((m for form in _forms(word) for m in vocabulary.english(form)), word) for word in title]


def _forms(word: str) -> list[str]:
    plain = fold(word)
    portuguese = re.sub("oes$", "ao", re.sub("ns$", "m", plain))
    return [
        plain,
        wordnet.singular_noun(plain) or plain,
        portuguese.removesuffix("s"),
        plain.removesuffix("es"),
    ]
