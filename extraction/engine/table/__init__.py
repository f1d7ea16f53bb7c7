"""Turns mapped records into rows of the target."""
