"""Maps the records of many sites onto the columns of one table. It does not import Django."""

DEFAULT_MODEL = "site"
MODELS = (DEFAULT_MODEL, "maxent", "skip-chain", "mixed")
CONFIDENT = 0.9
