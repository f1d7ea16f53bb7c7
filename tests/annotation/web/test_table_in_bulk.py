"""What the table page takes from the ads themselves."""

from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from labelwright.relations.models import Export
from tests.support.relations import first_of, ids_of
from tests.support.site import HTMX


def test_the_default_download_has_each_ads_text(site, cars):
    site.add(cars(2, tagged=2))
    pk = site.project.pk
    dialog = LexborHTMLParser(site.client.get(reverse("relations:choose_download", args=[pk, "ads"])).text)
    ticked = {box.attributes["name"]: "on" for box in dialog.css("input[checked]")}
    site.client.post(reverse("relations:start", args=[pk, "ads"]), {"format": "csv"} | ticked, headers=HTMX)
    site.run_jobs()
    file = site.client.get(reverse("relations:file", args=[pk, Export.objects.get().pk]))
    assert b"Ford for sale, $1000, rusty" in file.getvalue()


def test_many_cells_have_the_candidates_that_each_has_alone(site, cars):
    site.add(cars(3, tagged=3))
    relation = first_of(site.project)
    rows, price = ids_of(relation), next(each for each in relation.columns() if each.name == "price")
    alone = {row: relation.context(row, price).candidates for row in rows}
    assert relation.candidates(rows, price) == alone
    assert all(alone.values())
