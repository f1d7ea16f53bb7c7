"""Which words of a snippet may be labels."""

from labelwright.learning.wordnet import singular_noun


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# WordNet has a noun for each of these: "in" is an inch, "was" are Washingtons, "who" is an agency.
_ENGLISH_GRAMMAR = _words(
    """are being can does doing down even far has have having here his its like may might more much must
    now one out over same still then there two three four five six seven eight nine ten was well while who
    why will"""
)
_PORTUGUESE_GRAMMAR = _words(
    """ainda além antes aos apenas após aquela aquele assim até cada com como contra das dela dele depois
    desde dos duas dois durante ela elas ele eles entre era eram essa esse esta está estão este foi foram
    isso isto mais mas mesmo muito muitos nas não nem nos num numa onde outra outras outro outros para pela
    pelas pelo pelos pode por porque quais qual quando que quem são sem sendo ser seu seus sido sob sobre
    sua suas tais tal também tem têm ter tinha todas todo todos uma umas uns"""
)


def noun(word: str, language: str) -> str | None:
    """Its singular. WordNet is English, so in Portuguese any word passes that is not mere grammar."""
    word = word.lower()
    if len(word) < 3 or not word.isalpha():
        return None
    if language == "pt":
        return None if word in _PORTUGUESE_GRAMMAR else word
    return None if word in _ENGLISH_GRAMMAR else singular_noun(word)
