"""Choosing the sources of evidence for a run, and opening them."""
