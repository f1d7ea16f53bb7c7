"""Trains a corpus's model, and with it fills the queue and pre-tags the ads in it."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotation.engine import picking
from annotation.engine.rows.attributes import Conventions
from annotation.engine.tagger import Tagger, train
from annotation.engine.text import corpus as engine
from annotation.engine.types import MIN_ADS, Example
from annotation.models import Ad, Corpus, Pick, Report, StoredModel
from annotation.selectors import queue
from annotation.selectors.examples import tagged_examples
from annotation.selectors.schema import Schema, stored_spans
from annotation.services import jobs
from labelwright.jobs.running import Run
from labelwright.projects.models import Project

#: With fewer tagged ads, suggestions take longer to clear than to do without.
FEWEST_TO_SUGGEST = 3
#: Suggestions must come within seconds; an extraction can take its time.
MOST_FOR_SUGGESTIONS, MOST_FOR_EXTRACTION = 300, 5000
_POOL = 400
_ADS_FOR_CONVENTIONS = 200
_QUEUE_LENGTH = 48
# Each of the first ads changes the model; later it takes a tenth more, up to this many.
_MOST_SAVES_BETWEEN = 20
_LONGEST_REST = timedelta(seconds=30)
_MEASURE_AGAIN_AFTER = 1.25


@dataclass(frozen=True)
class Model:
    tagger: Tagger
    attribute_ids: dict[str, int]

    def predict(self, ads: Sequence[Ad], schema: Schema) -> list[tuple[list[list[Any]], float]]:
        """Each ad's spans as they are stored, and its confidence."""
        ours = {name: schema.current(pk) for name, pk in self.attribute_ids.items()}
        readers = {name: schema.maker.reader(str(each.pk)) for name, each in ours.items() if each}
        suggestions = self.tagger.predict([ad.text for ad in ads], readers=readers)
        return [(stored_spans(each, self.attribute_ids), each.confidence) for each in suggestions]


def own_model(run: Run, corpus: Corpus, examples: Sequence[Example], *, hurried: bool = False) -> Model:
    tagger = train(examples, corpus_sample(corpus), corpus.model_name, run.progress, hurried=hurried)
    for note in tagger.notes:
        run.notice(note)
    return Model(tagger, {name: int(name) for name in tagger.attributes})


def store(corpus: Corpus, model: Model, *, trained_on: int, lender: Project | None = None) -> StoredModel:
    """A borrowed model is not put to use here, since that is a change for the history."""
    content, borrowed = model.tagger.to_bytes(), lender is not None
    if not borrowed:
        corpus.stored_models.filter(borrowed=False).delete()
    return corpus.stored_models.create(
        borrowed=borrowed,
        in_use=not borrowed,
        lender=lender,
        trained_on=trained_on,
        attribute_ids=model.attribute_ids,
        content=content,
        sha256=hashlib.sha256(content).hexdigest(),
    )


def stored_model(corpus: Corpus, *, borrowed: bool) -> Model | None:
    stored = corpus.stored_models.filter(borrowed=borrowed, in_use=True).defer("content").first()
    return Model(_loaded(stored.sha256), stored.attribute_ids) if stored else None


@lru_cache(maxsize=2)
def _loaded(sha256: str) -> Tagger:
    return Tagger.from_bytes(bytes(StoredModel.objects.filter(sha256=sha256)[0].content))


def corpus_sample(corpus: Corpus) -> engine.Corpus:
    ads = corpus.ads.filter(duplicate=False).order_by("digest")
    return _learnt_from(tuple(ads.values_list("text", flat=True)[: engine.SAMPLE_ADS]))


@lru_cache(maxsize=3)
def _learnt_from(texts: tuple[str, ...]) -> engine.Corpus:
    """Kept between jobs: its word vectors are most of the cost of a first training."""
    return engine.Corpus(texts)


def learn_conventions(run: Run, corpus: Corpus, examples: Sequence[Example], *, sizes: bool = False) -> None:
    """Again as the corpus grows, but for the decimal mark, which a person may have set.

    `sizes` is for an extraction: they weigh only the model's spans, which it is about to replace.
    """
    texts = corpus.ads.order_by("digest").values_list("text", flat=True)[:_ADS_FOR_CONVENTIONS]
    learnt = Conventions.learn(list(texts), examples)
    with run.saving():
        corpus.lock()
        before = Conventions(**corpus.conventions)
        after = replace(learnt, decimal=before.decimal, sizes=learnt.sizes if sizes else before.sizes)
        if after != before:
            corpus.conventions = asdict(after)
            corpus.save(update_fields=["conventions"])


def retrain(run: Run) -> None:
    """Leaves the worker at rest for twice as long as it took, once there is a model worth keeping."""
    corpus, started = Corpus.of(run.project), timezone.now()
    tagged = corpus.count_decided()
    saves = min(tagged // 10, _MOST_SAVES_BETWEEN)
    _rest(run, corpus, saves, _LONGEST_REST)
    examples = [example for _ad, example in tagged_examples(corpus, Schema(corpus), MOST_FOR_SUGGESTIONS)]
    model = stored_model(corpus, borrowed=True)
    if not model:
        learn_conventions(run, corpus, examples)
    can_learn = sum(bool(example.spans) for example in examples) >= FEWEST_TO_SUGGEST
    if can_learn and not model:
        model = own_model(run, corpus, examples, hurried=True)
    in_hands = queue.open_picks(corpus).filter(kind=Pick.Kind.FIRST).exclude(person=None)
    # The ads that people are about to see come first.
    held = _pretag(run, corpus, model, in_hands)
    _refill(run, corpus, model, [example.text for example in examples] + held, tagged + len(held))
    # Whoever asked for ads while the queue was still empty drew them bare.
    _pretag(run, corpus, model, in_hands.filter(suggestions__isnull=True))
    _rest(run, corpus, saves, min(2 * (timezone.now() - started), _LONGEST_REST))
    if can_learn and len(examples) >= MIN_ADS:
        _measure_when_due(run, corpus, tagged)


def _rest(run: Run, corpus: Corpus, saves: int, duration: timedelta) -> None:
    until = timezone.now() + duration * (saves > 1)
    with run.saving():
        Corpus.objects.filter(pk=corpus.pk).update(
            retrain_at_change=corpus.changes + saves, retrain_after=until
        )


def _measure_when_due(run: Run, corpus: Corpus, tagged: int) -> None:
    measured = Report.objects.filter(corpus=corpus).values_list("tagged", flat=True).first() or 0
    job = jobs.latest(corpus, jobs.MEASURE)
    if tagged >= max(measured + MIN_ADS, measured * _MEASURE_AGAIN_AFTER) and not (job and job.is_active):
        with run.saving():
            jobs.start(corpus, run.user, jobs.MEASURE)


def _pretag(run: Run, corpus: Corpus, model: Model | None, picks: QuerySet[Pick]) -> list[str]:
    """Returns the ads' texts."""
    held = list(picks.select_related("ad"))
    _suggest(held, model, Schema(corpus))
    with run.saving():
        corpus.lock()
        Pick.objects.bulk_update(held, ["suggestions"])
    return [pick.ad.text for pick in held]


def _refill(run: Run, corpus: Corpus, model: Model | None, taken: list[str], turn: int) -> None:
    pool = queue.draw(queue.waiting(corpus), _POOL)
    # The engine tells whose turn it is to be random by how many are taken, and `taken` is capped.
    taken = taken + [""] * ((turn - len(taken)) % picking.RANDOM_EVERY)
    chosen = picking.pick([ad.text for ad in pool], taken, _QUEUE_LENGTH, model.tagger if model else None)
    picks = [Pick(corpus=corpus, ad=pool[place], random=random) for place, random in chosen]
    _suggest(picks, model, Schema(corpus))
    with run.saving():
        corpus.lock()
        corpus.picks.filter(kind=Pick.Kind.FIRST, person=None).delete()
        still_free = set(
            queue.waiting(corpus).filter(pk__in=[p.ad_id for p in picks]).values_list("pk", flat=True)
        )
        Pick.objects.bulk_create(pick for pick in picks if pick.ad_id in still_free)


def _suggest(picks: list[Pick], model: Model | None, schema: Schema) -> None:
    found = (
        [spans for spans, _confidence in model.predict([pick.ad for pick in picks], schema)] if model else []
    )
    for place, pick in enumerate(picks):
        pick.suggestions = found[place] if model else None
