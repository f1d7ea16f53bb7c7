"""Sevalho's method on real counts and snippets, from the user's documents or a search service."""
