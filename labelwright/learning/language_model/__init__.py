"""A small causal language model, run by numpy alone."""

from labelwright import environment

CHOICES = ("smollm2-360m", "smollm2-135m", "none")


def default_model() -> str:
    return environment.choice("LABELWRIGHT_NAMING_MODEL", CHOICES, CHOICES[0])
