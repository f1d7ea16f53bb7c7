"""What annotators, and those outside a lending project, are not shown."""

from django.urls import reverse

from extraction.models import Target
from labelwright.projects import changes
from tests.support.site import client_of

_SETTINGS = {"model_name": "hmm", "goal_percent": 20, "double_percent": 0, "decimal": ""}


def test_annotators_see_only_the_fields_that_an_analyst_ticks(site, colleague):
    site.add([{"id": "a7", "text": "Ford for sale", "phone": "555 0100", "town": "Oslo"}])

    def shown(client):
        return site.fetch("ad", client, ad=site.ad(1).pk).json()["fields"]

    assert (shown(site.client), shown(colleague)) == ("id: a7 · phone: 555 0100 · town: Oslo", "")
    choices = site.get("setup").context["form"].fields["annotator_fields"].choices
    assert [name for name, _caption in choices] == ["id", "phone", "town"]
    site.post("change_settings", **_SETTINGS, annotator_fields=["id", "town"])
    assert shown(colleague) == "id: a7 · town: Oslo"
    site.undo()
    assert shown(colleague) == ""


def test_an_annotator_who_waits_for_ads_is_not_told_why_they_failed(site, colleague):
    site.upload("Ford for sale", "ads.txt")
    site.accept()
    site.project.jobs.update(state="failed", error="Line 1: 555 0100")
    page = colleague.get(site.url("tag")).text
    assert ("555 0100" in page, "An analyst of this project can see why." in page) == (False, True)


def test_a_lender_is_named_only_to_its_members(site, make_site, cars, make_user):
    lender, analyst = make_site("Quokka"), make_user("analyst")
    lender.add(cars(8, tagged=8))
    site.add(cars(2))
    site.project.memberships.create(user=analyst, role="analyst")
    site.post("borrow", project=lender.project.pk)
    site.run_jobs()
    assert "the model of “Quokka”" in site.get("setup").text
    for url in (site.url("setup"), reverse("projects:history", args=[site.project.pk])):
        page = client_of(analyst).get(url).text
        assert ("Quokka" in page, "the model of another project" in page) == (False, True)


def test_a_copy_is_not_named_after_its_project(client, user, make_site, make_project, cars, run_jobs):
    lender, first, second = make_site("Quokka"), make_project("extraction"), make_project("extraction")
    lender.add(cars(8, tagged=8))
    client.post(reverse("extraction:take_target", args=[first.pk]), {"relation": f"{lender.project.pk}/ads"})
    run_jobs()
    assert (
        first.history.get(kind="extraction.create").words
        == f"Set the target “project-{lender.project.pk}-ads”"
    )
    assert "Quokka" not in client.get(reverse("relations:table", args=[first.pk, "table"])).text

    # A target keeps the name that its project had.
    Target.objects.update(name=first.name)
    changes.rename(first, user, "Renamed")
    client.post(reverse("extraction:take_target", args=[second.pk]), {"relation": f"{first.pk}/table"})
    assert Target.objects.get(project=second).name == f"project-{first.pk}-table"
