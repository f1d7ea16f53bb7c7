"""Finds a site's fields, and the field of each element. It needs no trained model."""
