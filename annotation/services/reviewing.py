"""What an analyst does on an ad's review page: use one person's tags, or send the ad back."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.models import Ad, Corpus, State, Tagging
from annotation.selectors.ads import find_ad
from annotation.selectors.review import shown_of, version_of
from annotation.selectors.schema import Schema
from annotation.selectors.taggings import live_taggings
from annotation.services import saving
from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.projects import kinds

SEND_BACK = kinds.register(
    kinds.Kind(
        "annotation.send_back",
        gettext_lazy("Review"),
        gettext_lazy("Sent ad %(number)d back to %(name)s"),
        saving.undo,
    )
)


@transaction.atomic
def use_tags(corpus: Corpus, user: User, ad_id: int, tagging_id: int, version: str) -> None:
    """Approves the tags that the page showed for this tagging, with any suggestions among them."""
    ad, tagging, schema = _as_shown(corpus, ad_id, tagging_id, version)
    spans = [span[:4] for span in schema.visible(shown_of(ad, tagging, schema))]
    state = State.EMPTY if tagging.state == State.EMPTY and not spans else State.TAGGED
    checked = [each.pk for each in schema.attributes if each not in schema.unchecked_in(tagging)]
    decision = saving.Decision(
        state, spans, "", ad.revision, saving.new_revision(), overrules=True, checked=checked
    )
    saving.save(corpus, user, ad_id, decision)


@transaction.atomic
def send_back(corpus: Corpus, user: User, ad_id: int, tagging_id: int, version: str, note: str) -> None:
    """The ad goes to the front of its tagger's queue, and out of training until they save it again."""
    ad, tagging, schema = _as_shown(corpus, ad_id, tagging_id, version)
    if ad.state == State.RETURNED:
        raise LabelwrightError(_("Ad %d has been sent back already.") % ad.number)
    if tagging.review:
        raise LabelwrightError(_("A review cannot be sent back. Edit the ad instead."))
    if not (tagging.person.is_active and corpus.project.memberships.filter(user=tagging.person).exists()):
        raise LabelwrightError(_("%s no longer works on this project.") % tagging.person.username)
    # Their revision stays, so that a save from a tab that still shows the ad is no conflict.
    content = {"state": State.RETURNED, "note": note}
    values = {"number": ad.number, "name": tagging.person.username}
    saving.change(corpus, user, ad, tagging, content, schema, SEND_BACK, values)


def _as_shown(corpus: Corpus, ad_id: int, tagging_id: int, version: str) -> tuple[Ad, Tagging, Schema]:
    corpus.lock()
    ad, schema = find_ad(corpus, ad_id), Schema(corpus)
    tagging = next((each for each in live_taggings(corpus, ad) if each.pk == tagging_id), None)
    if tagging is None or version != version_of(corpus, ad, schema):
        raise OutOfDate(_("The ad’s tags changed meanwhile. Here it is as it stands."))
    return ad, tagging, schema
