"""Finds an ad, with all that people and the model made of it."""

from django.utils.translation import gettext as _

from annotation.models import Ad, Corpus
from labelwright.errors import LabelwrightError


def find_ad(corpus: Corpus, ad_id: int) -> Ad:
    ad = corpus.ads.with_taggings().filter(pk=ad_id).first()
    if ad is None:
        raise LabelwrightError(_("That ad is no longer in this project."))
    return ad
