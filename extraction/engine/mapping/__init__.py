"""Suggests a column for each field of a site."""
