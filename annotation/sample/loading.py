from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotation.models import Corpus
from annotation.selectors.schema import Schema
from annotation.services import attributes
from annotation.services.files import ADS, SAMPLE
from labelwright.imports import services as imports
from labelwright.projects.models import Project

# The names are in the language of the ads, since the file's tags have them.
_ATTRIBUTES = [
    ("type", "text", _("The kind of home: apartment, house, studio.")),
    ("district", "text", _("The part of town, without “in” or “near”.")),
    ("bedrooms", "number", _("The count is data; “bed”, “br” or “bedroom” is metadata.")),
    ("bathrooms", "number", _("The count is data; “bath” or “ba” is metadata.")),
    ("rent", "number", _("The amount is data; “Rent”, “$” and “per month” are metadata.")),
    ("deposit", "number", _("The amount is data; “deposit” and “$” are metadata.")),
    ("area", "number", _("The floor area is data; “sq ft” is metadata.")),
    ("available", "text", _("The date or “now” is data; “Available” or “Move in” is metadata.")),
    ("phone", "text", _("The whole number is data; “Call” or “Tel” is metadata.")),
    ("parking", "boolean", _("Tag the word as metadata. A “no” before it is understood by itself.")),
    ("pets", "boolean", _("Tag “pets” or “cats allowed” as metadata, and a “yes” or “no” after it as data.")),
    ("furnished", "boolean", _("Tag the word as metadata.")),
    ("balcony", "boolean", _("A balcony, deck or terrace, as metadata.")),
]


def load_sample(project: Project, user: User) -> str:
    corpus = Corpus.of(project)
    with transaction.atomic():
        corpus.lock()
        schema = Schema(corpus)
        for name, kind, guideline in _ATTRIBUTES:
            if not schema.named(name):
                attributes.create(corpus, name, type=kind, guideline=str(guideline))
    with (SAMPLE / "ads.jsonl").open("rb") as content:
        imports.add(project, user, ADS, "sample-ads.jsonl", content, {"random": True})
    return reverse("annotation:tag", args=[project.pk])
