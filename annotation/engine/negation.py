"""Whether an ad denies what it mentions: "sem garagem", "no pets", "pool: no"."""

import re
from collections.abc import Iterable

_DENIALS = (
    r"sem|s/|n[ãa]o|nem|nenhuma?|not|non|none|nor|without|w/o|sin|sans|pas|senza|ohne|kein\w{0,2}|\w+n['’]t"
)
_LINKS = (
    r"a|an|any|the|have|has|allow|accept|include|come|with|de|d['’]|tem|h[áa]|possui|aceit[ao]\w*|permit\w+"
    r"|inclui|se|vagas?|\w+\s+or|\w+\s*/"
)
_OFFERED = r"allowed|permitted|accepted|included|available|inclu[sí]\w+|permitid\w+|aceit\w+"
_UNSPACED = "无|無|没有|沒有|不带|不含|不可"
_PORTUGUESE = re.compile(r"\b(?:com|sem|em|na|da|dos|das|uma|não|é)\b(?<!\.com)|ção|ções|R\$", re.IGNORECASE)
_ENGLISH = re.compile(r"\b(?:the|and|with|for|in|is|of|to|has|only)\b", re.IGNORECASE)
_REACH = 40


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_AFTER = _compile(
    rf"[ \t]*(?:[:=?–-][ \t]*(?:no|n[ãa]o|none|无)[ \t]*(?:$|[\r\n.,;|!)])"
    rf"|:?[ \t]*(?:(?:is|are) )?(?:not|n[ãa]o)(?: é| são)? (?:{_OFFERED})\b)"
)
# By whether "no" denies: in Portuguese it means "in the".
_WORDS = {True: f"no|{_DENIALS}", False: _DENIALS}
_BEFORE = {
    denies: _compile(
        rf"(?:(?<![\w/])(?:{words})(?:(?<=/)|[ \t]+|-)(?:(?:{_LINKS})[ \t]*){{0,3}}|{_UNSPACED})\Z"
    )
    for denies, words in _WORDS.items()
}
_BARE = _compile(rf"(?:{_WORDS[True]}|{_UNSPACED})(?: (?:{_LINKS}|{_OFFERED}))?\W?")
_WITHIN = {denies: _compile(rf"no\W*$|(?:{words})(?!\w)|{_UNSPACED}") for denies, words in _WORDS.items()}


def is_portuguese(texts: Iterable[str]) -> bool:
    return sum(len(_PORTUGUESE.findall(text)) - len(_ENGLISH.findall(text)) for text in texts) > 0


def is_denial(words: str, *, portuguese: bool) -> bool:
    """Whether tagged words open with a denial."""
    return bool(_WITHIN[not portuguese].match(words))


def is_bare_denial(words: str) -> bool:
    """Whether tagged words are a denial and no more. "Sem Fronteiras" is a name."""
    return bool(_BARE.fullmatch(words))


def is_denied(text: str, start: int, end: int, *, portuguese: bool) -> bool:
    """Whether the words around `text[start:end]` deny it."""
    before = _BEFORE[not portuguese].search(text, max(0, start - _REACH), start)
    # In "pool: no garage: yes", the answer belongs to the question before it.
    if before and not (text[end : end + 1] == ":" and text[: before.start()].rstrip(" \t").endswith(":")):
        return True
    return bool(_AFTER.match(text, end))
