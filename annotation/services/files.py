"""Files of ads, and what follows when one comes or goes."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db.models import Count, F, Q
from django.utils.translation import gettext_lazy as _

from annotation.engine.types import MIN_ADS
from annotation.models import DECIDED, RELATION, ROW_ID, Ad, Corpus, Pick, Report, State, Tagging
from annotation.selectors.loading import in_slices
from annotation.services import ad_state, jobs
from labelwright.imports import kinds
from labelwright.imports.models import File
from labelwright.relations import changes

SAMPLE = Path(__file__).parent.parent / "sample"
ADS = kinds.register(
    kinds.FileKind(
        "ads",
        "annotation",
        "annotation:ads",
        "annotation.tasks.importing.AdImporter",
        pasted_name=_("Pasted ads"),
        accept_caption=_("Add the ads"),
        comes_again=True,
        later_sample=kinds.LaterSample(SAMPLE / "ads.jsonl", SAMPLE / "later/sample-ads-april.jsonl"),
        details_template="annotation/file_details.html",
    )
)


def update_corpus(file: File, user: User) -> None:
    """In the transaction in which the file has come or gone."""
    corpus = Corpus.of(file.project)
    ad_state.update_many(corpus, _ads_with_other_tags(corpus, file))
    _mark_duplicates(corpus)
    if corpus.count_decided() < MIN_ADS:
        Report.objects.filter(corpus=corpus).delete()
    corpus.picks.filter(kind=Pick.Kind.FIRST).exclude(corpus.present("ad__number")).delete()
    if corpus.size and (holding := file.holdings.first()):
        # When a later file goes, older versions of its ads come back.
        is_back = holding.is_later and file.pk not in corpus.file_ids
        if is_back or file.pk in corpus.file_ids:
            jobs.extract_new(corpus, user, 1 if is_back else min(holding.numbers(), default=1))
    jobs.relearn(corpus, user)


def _ads_with_other_tags(corpus: Corpus, file: File) -> list[int]:
    """Ads in the bin are left as they are, so those that come back may still have tags of another file."""
    gives_the_row, is_present = Q(ad__tagging=F("pk")), Q(file__in=corpus.file_ids)
    came = is_present & Q(file=file) & ~gives_the_row
    went = ~is_present & (gives_the_row | ~Q(ad__state__in=[*DECIDED, State.NEW]))
    taggings = Tagging.objects.filter(
        corpus.present("ad__number"), came | went, file__project=file.project_id
    )
    return sorted(set(taggings.values_list("ad", flat=True)))


def _mark_duplicates(corpus: Corpus) -> None:
    """Of the ads with one text that are there, all but the first."""
    texts = Ad.objects.filter(corpus=corpus).values("digest").annotate(ads=Count("digest"))
    repeated = corpus.ads.filter(digest__in=texts.filter(ads__gt=1).values("digest")).order_by("number")
    seen, wrong, rows, duplicates = set(), [], [], 0
    for pk, row, digest, duplicate in repeated.values_list("pk", ROW_ID, "digest", "duplicate"):
        duplicates += digest in seen
        if duplicate != (digest in seen):
            wrong.append(pk)
            rows.append(row)
        seen.add(digest)
    for some in in_slices(wrong):
        Ad.objects.filter(pk__in=some).update(duplicate=~F("duplicate"))
    changes.mark(corpus.project, RELATION, rows)
    corpus.distinct = corpus.size - duplicates
    corpus.save(update_fields=["distinct"])
