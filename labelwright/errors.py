"""The exceptions whose text is written for the user."""


class LabelwrightError(Exception):
    """Names a cause and, where there is one, the fix. Pages, jobs and commands show it as it is."""


class OutOfDate(LabelwrightError):
    """What a form or a request would change is no longer as its sender saw it. It is answered with 409."""
