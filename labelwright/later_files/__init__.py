"""A later file of a known source: which of its columns and rows are the earlier ones, and what has changed.

It needs no Django, so the app and `labelwright apply` decide alike. A column has one name in its source for
life, whatever a file's header says. A row that changes gets a new number, and keeps its id: its first number.
"""
