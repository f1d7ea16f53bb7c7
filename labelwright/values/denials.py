"""Whether a text denies what it mentions: "sem garagem", "no smoking, pets or parties", "pool: no"."""

import re
from collections.abc import Iterable

from labelwright.values.text import fold

_REACH = 80
_DENIALS = re.compile(
    r"sem|s/|nao|nem|nenhuma?|proibid[oa]s?|vedad[oa]s?|not|non|none|nor|neither|never|without|w/o|cannot"
    r"|lacks?|sin|sans|pas|senza|ohne|kein\w{0,2}|\w+n['’]t|(?:do|does|can|wo)nt"
)
_OFFERED = (
    r"allowed|permitted|accepted|included|available|provided|ok|welcome|inclu[si]\w+|permitid\w+|aceit\w+"
)
# What may stand between a denial and what it denies.
_LINKS = re.compile(
    rf"an?|any|the|have|has|having|allows?|accepts?|includes?|comes?|with|offers?|take|permit|{_OFFERED}|of"
    r"|de|d['’]?|tem|temos|ha|possui\w*|dispoe|conta|com|oferece|permit\w+|se|e|sao|o|a|vagas?|direito"
)
_JOINS = {"or", "nor", "ou", "nem", "/"}
# Each starts a new statement, which an earlier denial does not reach.
_TURNS = {"but", "however", "yet", "though", "mas", "porem", "with", "w/", "com", "c/", "has", "plus", "tem"}
_IDIOMS = {"only", "just", "so", "apenas", "somente", "charge", "cost", "fee", "fees", "custo", "taxa"}
_WORD = re.compile(r"[scw]/o?(?!\w)|[sc]/|\w+(?:['’]\w*)?|[,/]")
_CLAUSE_END = re.compile(r"[.!?;|•*()\r\n]|\s[-–]\s|\s{3}")
_UNSPACED = re.compile(r"(?:无|無|没有|沒有|不带|不含|不可)$")
_UNSPACED_AFTER = re.compile(r"[:：]?(?:无|無し?|なし|不可)")
_AFTER = re.compile(
    r"[ \t]*(?:[:=?–-][ \t]*(?:no|nao|none|nao (?:tem|possui|ha))[ \t]*(?:$|[\r\n.,;|!)])"
    r"|[:–-]?[ \t]*(?:(?:is|are|will|e|sao) )?(?:strictly )?"
    rf"(?:(?:not|never|nao)(?: be| e| sao)? (?:{_OFFERED})"
    r"|prohibited|forbidden|banned|unavailable|excluded|proibid\w+|vedad\w+)\b"
    rf"|[ \t]+(?:isn|aren)['’]t (?:{_OFFERED})\b)"
)
_AFFIRMED_AFTER = re.compile(
    rf"[ \t]*:?[ \t]*(?:(?:is|are) )?(?:{_OFFERED}|okay|yes|sim|negotiable|friendly|considered)\b"
)
_LIST_GOES_ON = re.compile(r"(?:,[ \t]*\w+(?: \w+)?)*,?[ \t]+(?:or|nor|ou|nem)\b")
_PORTUGUESE = re.compile(
    r"\b(?:com|sem|em|na|da|de|dos|das|uma|para|não|é)\b(?<!\.com)|ção|ções|R\$", re.IGNORECASE
)
_ENGLISH = re.compile(r"\b(?:the|and|with|for|in|is|of|to|has|only)\b", re.IGNORECASE)


def is_portuguese(texts: Iterable[str]) -> bool:
    return sum(len(_PORTUGUESE.findall(text)) - len(_ENGLISH.findall(text)) for text in texts) > 0


def is_bare_denial(words: str) -> bool:
    """Whether the words are a denial and no more. "Sem Fronteiras" is a name."""
    first, *rest = _WORD.findall(fold(words)) or [""]
    return (_denies(first, portuguese=False) and all(map(_LINKS.fullmatch, rest))) or bool(
        _UNSPACED.fullmatch(words)
    )


def holds_denial(words: str, *, portuguese: bool) -> bool:
    """Whether words that are all about one thing deny it: "no pets", "pets not allowed"."""
    folded = fold(words)
    parts = _WORD.findall(folded)
    if parts and (parts == ["no"] or _denies(parts[0], portuguese)):
        return True
    ends = (word.end() for word in re.finditer(r"\w+", folded))
    return bool(re.search(r"无|無|没有|沒有|不带|不含|不可|なし", words)) or any(
        _AFTER.match(folded, end) for end in ends
    )


def is_denied(text: str, start: int, end: int, *, portuguese: bool) -> bool | None:
    """Whether the words around `text[start:end]` deny it. None if they may."""
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    # Folding strips, and the spaces matter here.
    before, after = fold(f"|{before}|")[1:-1], fold(f"|{after}|")[1:-1]
    if _UNSPACED.search(before) or _UNSPACED_AFTER.match(after) or _AFTER.match(after):
        return True
    clause = _CLAUSE_END.split(before)[-1]
    # In "pool: no garage: yes", the answer belongs to the question before it.
    if after.startswith(":") and re.search(r":[ \t]*\w+[ \t]*$", clause):
        return False
    words = _WORD.findall(clause)
    for place in reversed(range(len(words))):
        if _denies(words[place], portuguese):
            return _reaches(words[place + 1 :], after)
    return False


def _denies(word: str, portuguese: bool) -> bool:
    """In Portuguese, "no" means "in the"."""
    return not portuguese if word == "no" else bool(_DENIALS.fullmatch(word))


def _reaches(between: list[str], after: str) -> bool | None:
    """Whether a denial covers what comes after these words."""
    others = [place for place, word in enumerate(between) if not _LINKS.fullmatch(word)]
    if not others:
        return True
    between = between[others[0] :]
    if not _TURNS.isdisjoint(between) or (between[0] in _IDIOMS and _JOINS.isdisjoint(between)):
        return False
    last = between[others[-1] - others[0]]
    if last in _JOINS:
        return True if len(between) <= 7 else None
    if last in {",", "and"} and len(between) <= 6:
        if _LIST_GOES_ON.match(after):
            return True
        # "No smoking, pets." may be a list. "No smoking, large garden" goes on to the next thing.
        is_last = not after.strip(" \t") or _CLAUSE_END.match(after.lstrip(" \t"))
        return None if is_last and len(between) == 2 and not _AFFIRMED_AFTER.match(after) else False
    return None if len(others) <= 2 and not {",", "and", "e"} & set(between) else False
