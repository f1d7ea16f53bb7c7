"""A small causal language model, run by numpy alone."""
