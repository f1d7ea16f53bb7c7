"""Finds the rows of a relation that are about one item, and makes two more relations of the items."""
