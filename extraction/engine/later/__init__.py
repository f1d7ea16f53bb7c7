"""A later file of a known site."""
