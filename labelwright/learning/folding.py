import unicodedata


def fold(text: str) -> str:
    """Without case or accents, so that `Suíte` and `suite` count as one."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(c for c in letters if not "\u0300" <= c <= "\u036f").strip() or text
