"""What a copy of a relation is called in the project that takes it."""

from django.contrib.auth.models import User

from labelwright.projects.models import Project
from labelwright.relations import catalogue


def name_for_copy(user: User, reference: str, into: Project) -> str:
    """The relation's name, unless that is another project's name, which those in this one may not see."""
    relation = catalogue.resolve(user, reference)
    lender = Project.objects.get(pk=int(reference.partition("/")[0]))
    renamings = lender.history.filter(kind="projects.rename").values_list("payload", flat=True)
    names = [lender.name, *(payload["before"] for payload in renamings)]
    # A mapping's relations add a remark in brackets to the name.
    if lender != into and any(
        relation.name == name or relation.name.startswith(f"{name} (") for name in names
    ):
        return f"project-{lender.pk}-{relation.key}"
    return relation.name
