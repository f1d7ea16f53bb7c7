"""The one exception whose text is written for the user."""


class LabelwrightError(Exception):
    """Names a cause and, where there is one, the fix. Pages, jobs and commands show it as it is."""
