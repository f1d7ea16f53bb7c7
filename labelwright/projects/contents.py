"""Which rows are a project's. That is read from the foreign keys, so a new model needs no code here."""

from collections.abc import Iterator
from typing import Any

from django.db.models import CASCADE, RESTRICT, Model
from django.db.models.deletion import get_candidate_relations_to_delete


def lookups(model: type[Model]) -> list[str]:
    """Those that lead to a project with which a row is deleted, the shortest first. Old models will do."""
    found = []
    for field in model._meta.concrete_fields:
        key: Any = field
        if key.is_relation and not key.null and key.remote_field.on_delete is CASCADE:
            if key.related_model._meta.label == "projects.Project":
                found.append(key.name)
            else:
                found += [f"{key.name}__{rest}" for rest in lookups(key.related_model)]
    return sorted(found, key=lambda lookup: lookup.count("__"))


def dependents(model: type[Model], seen: set[type[Model]] | None = None) -> Iterator[type[Model]]:
    """The models that depend on this one, each after those that depend on it, as far as circles allow."""
    seen = {model} if seen is None else seen
    relation: Any
    for relation in get_candidate_relations_to_delete(model._meta):
        if relation.on_delete in {CASCADE, RESTRICT} and relation.related_model not in seen:
            seen.add(relation.related_model)
            yield from dependents(relation.related_model, seen)
            yield relation.related_model
