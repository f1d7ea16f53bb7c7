"""A project's recipe, and applying it to files with no server and no database. It needs no Django."""
