import itertools
import json
from dataclasses import dataclass

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.models import Corpus
from annotation.selectors.schema import Schema
from tests.support.relations import first_of, rows_of
from tests.support.site import client_of

_REVISIONS = itertools.count(100)
_MAKES = ["Ford", "Opel", "Fiat", "Seat", "Citroën"]


@dataclass
class Site:
    """A project of ads, used through its pages."""

    client: object
    project: object
    run_jobs: object

    @property
    def corpus(self):
        return Corpus.of(self.project)

    @property
    def owner(self):
        return self.project.memberships.get(role="admin").user

    def url(self, name, *args):
        if name in {"table", "cell"}:
            return reverse(f"relations:{name}", args=[self.project.pk, "ads"])
        return reverse(f"annotation:{name}", args=[self.project.pk, *args])

    def get(self, name, *args, **query):
        return self.client.get(self.url(name, *args), query)

    def post(self, page, *args, **data):
        return self.client.post(
            self.url(page, *args), data, headers={"Referer": self.url("ads")}, follow=True
        )

    def fetch(self, request, client=None, **body):
        headers = {"X-Requested-With": "fetch"}
        return (client or self.client).post(
            self.url(f"tag_{request}"), body, "application/json", headers=headers
        )

    def on_files(self, route, *args, **data):
        url = reverse(f"imports:{route}", args=[self.project.pk, *args])
        return self.client.post(url, data, headers={"Referer": self.url("ads")}, follow=True)

    def upload(self, content, name="ads.jsonl"):
        """`content` is a file, or a list of JSON items. Returns the preview page."""
        if isinstance(content, list):
            content = "".join(json.dumps(item) + "\n" for item in content)
        content = content.encode() if isinstance(content, str) else content
        return self.on_files("upload", "ads", files=SimpleUploadedFile(name, content))

    def accept(self):
        return self.on_files("accept", file=[file.pk for file in self.project.files.filter(state="preview")])

    def add(self, content, name="ads.jsonl", **options):
        """Returns the file."""
        self.upload(content, name)
        file = self.project.files.latest("pk")
        if options:
            self.on_files("set_options", file.pk, **options)
        self.accept()
        self.run_jobs()
        return self.project.files.filter(pk=file.pk).first()

    def id_and_fields(self, number):
        return self.ad(number).id_and_fields(self.corpus.file_ids)

    def ad(self, number):
        return self.corpus.ads.with_spans().get(number=number)

    def version(self, number):
        """Of what the ad's review page shows."""
        return self.get("review_ad", self.ad(number).pk).context["version"]

    def attribute(self, name, type="text"):
        found = self.corpus.attributes.filter(name=name).first()
        return found or self.corpus.attributes.get(
            pk=self.fetch("attribute", name=name, type=type).json()["id"]
        )

    def save(self, number, *spans, client=None, **changes):
        """As the owner, who sees all; or as a colleague, afresh. Each span is (start, end, label)."""
        ad = self.ad(number)
        body = {
            "ad": ad.pk,
            "state": "tagged",
            "base": 0 if client else ad.revision,
            "overrules": not client,
            "revision": next(_REVISIONS),
            "spans": [
                {
                    "start": start,
                    "end": end,
                    "attribute": self.attribute(label.split(":")[0]).pk,
                    "meta": ":" in label,
                }
                for start, end, label in spans
            ],
        }
        return self.fetch("save", client, **body | changes)

    def tags(self, number):
        """The words that a person tagged, each with its label."""
        ad = self.ad(number)
        return [
            (ad.text[s.start : s.end], s.label) for s in Schema(self.corpus).named_spans(ad.person_spans())
        ]

    def across(self, words, label, *numbers):
        """Searches, and tags the hits in the ads with these numbers, or in all."""
        found = [hit for hit in self.get("across", words=words).context["hits"] if not hit.attribute]
        hits = [f"{h.ad.pk}:{h.start}:{h.end}" for h in found if not numbers or h.ad.number in numbers]
        attribute = self.attribute(label.split(":")[0]).pk
        return self.post("tag_across", hits=hits, attribute=attribute, meta="on" * (":" in label))

    def edit(self, name, **changes):
        attribute = self.attribute(name)
        data = {
            field: getattr(attribute, field)
            for field in ("name", "type", "repeats", "colour", "key", "field")
        }
        lists = {field: "\n".join(getattr(attribute, field)) for field in ("values", "words")}
        return self.post("edit_attribute", attribute.pk, **data | lists | changes)

    def rows(self):
        return rows_of(first_of(self.project))

    def export(self, format="doccano", **query):
        return b"".join(self.get("export", format, **query).streaming_content)

    def undo(self, back=0):
        """Undoes an entry of the history, counted from the newest that stands. Returns the page."""
        entry = self.project.history.filter(undone_at=None).order_by("-pk")[back]
        url = reverse("projects:undo", args=[self.project.pk, entry.pk])
        return self.client.post(url, headers={"Referer": self.url("ads")}, follow=True).text


@pytest.fixture
def make_site(client, make_project, run_jobs):
    def make(name="Cars"):
        site = Site(client, make_project("annotation", name), run_jobs)
        Corpus.objects.create(project=site.project, model_name="hmm")  # The quickest to train.
        return site

    return make


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def cars():
    """Makes distinct ads such as "Ford for sale, $1000, garaged", of which the first few are tagged."""

    def make(count, tagged=0):
        items = []
        for n in range(count):
            make = _MAKES[n % len(_MAKES)]
            text, at = f"{make} for sale, ${1000 + n}, {'garaged' if n % 2 else 'rusty'}", len(make) + 11
            spans = [[0, len(make), "make"], [at, at + 1, "price:meta"], [at + 1, at + 5, "price"]]
            spans += [[at + 7, at + 14, "garage:meta"]] * (n % 2)
            items.append({"id": f"car-{n}", "text": text, "label": spans if n < tagged else []})
        return items

    return make


@pytest.fixture
def colleague(site, make_user):
    """The client of an annotator of the project."""
    person = make_user("colleague")
    site.project.memberships.create(user=person, role="annotator")
    return client_of(person)
