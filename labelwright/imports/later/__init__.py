"""A later file in the app: its source is recognised, a person chooses, and its rows are compared.

`labelwright.later_files` decides all that. This gives it the stored rows, and keeps what it finds.
"""
