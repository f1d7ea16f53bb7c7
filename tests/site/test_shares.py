"""A share is never rounded into all or none, and a threshold is not rounded at all."""

import pytest
from django.template.loader import render_to_string

from labelwright.relations.models import Export
from labelwright.web.templatetags.components import percent, score


@pytest.mark.parametrize(
    ("share", "shown"),
    [(0.999, (".99", "99%")), (1.0, ("1.00", "100%")), (0.812, (".81", "81%")), (0.001, (".00", "<1%"))],
)
def test_nearly_all_is_not_shown_as_all(share, shown):
    assert (score(share), percent(share)) == shown


@pytest.mark.parametrize("least", ["0.999", "0.9999999", "0.5"])
def test_an_export_is_listed_with_the_confidence_that_was_asked_for(make_project, user, least):
    project = make_project("annotation")
    export = Export.objects.create(
        project=project,
        created_by=user,
        relation="ads",
        format="csv",
        selection={"min_confidence": float(least)},
    )
    listed = render_to_string("relations/export.html", {"project": project, "export": export})
    assert f"With model rows from {least} " in listed
