"""Recipes in the app: a project gives one, and one starts a project."""
