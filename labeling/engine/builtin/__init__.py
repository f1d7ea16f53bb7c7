"""The built-in candidates and evidence: the language model, WordNet, kinds of value and the vocabulary."""
