"""Trains a corpus's model, and with it fills the queue and pre-tags the ads in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from annotation import jobs, queue
from annotation.engine import corpus as engine
from annotation.engine import picking, quality
from annotation.engine.tagger import Tagger, train
from annotation.engine.types import Example
from annotation.examples import tagged_examples
from annotation.models import Ad, BorrowedModel, Corpus, Pick, Report
from annotation.schema import Schema, stored_spans
from labelwright.jobs.running import Run

#: With fewer tagged ads, suggestions take longer to clear than to do without.
FEWEST_TO_SUGGEST = 3
#: Suggestions must come within seconds; an extraction can take its time.
MOST_FOR_SUGGESTIONS, MOST_FOR_EXTRACTION = 300, 5000
_POOL = 400
_QUEUE_LENGTH = 24
_MEASURE_AGAIN_AFTER = 1.25


@dataclass(frozen=True)
class Model:
    tagger: Tagger
    attribute_ids: dict[str, int]

    def predict(self, ads: Sequence[Ad]) -> list[tuple[list[list[Any]], float]]:
        """Each ad's spans as they are stored, and its confidence."""
        predictions = self.tagger.predict([ad.text for ad in ads])
        return [(stored_spans(each, self.attribute_ids), each.confidence) for each in predictions]


def own_model(run: Run, corpus: Corpus, examples: Sequence[Example]) -> Model:
    tagger = train(examples, corpus_sample(corpus), corpus.model_name, run.progress)
    for note in tagger.notes:
        run.notice(note)
    return Model(tagger, {name: int(name) for name in tagger.attributes})


def borrowed_model(corpus: Corpus) -> Model | None:
    borrowed = BorrowedModel.objects.filter(corpus=corpus).first()
    return Model(Tagger.from_bytes(bytes(borrowed.content)), borrowed.attribute_ids) if borrowed else None


def corpus_sample(corpus: Corpus) -> engine.Corpus:
    ads = corpus.ads.filter(duplicate=False).order_by("digest")
    return _learnt_from(tuple(ads.values_list("text", flat=True)[: engine.SAMPLE_ADS]))


@lru_cache(maxsize=3)
def _learnt_from(texts: tuple[str, ...]) -> engine.Corpus:
    """Kept between jobs: its word vectors are most of the cost of a first training."""
    return engine.Corpus(texts)


def retrain(run: Run) -> None:
    corpus = Corpus.of(run.project)
    examples = [example for _ad, example in tagged_examples(corpus, Schema(corpus), MOST_FOR_SUGGESTIONS)]
    model = borrowed_model(corpus)
    can_learn = sum(bool(example.spans) for example in examples) >= FEWEST_TO_SUGGEST
    if can_learn and not model:
        model = own_model(run, corpus, examples)
    held = _pretag_held(run, corpus, model)
    tagged = corpus.count_decided()
    _refill(run, corpus, model, [example.text for example in examples] + held, tagged + len(held))
    measured = Report.objects.filter(corpus=corpus).values_list("tagged", flat=True).first() or 0
    is_due = tagged >= max(measured + quality.MIN_ADS, measured * _MEASURE_AGAIN_AFTER)
    if can_learn and len(examples) >= quality.MIN_ADS and is_due:
        with run.saving():
            job = jobs.latest(corpus, jobs.MEASURE)
            if not (job and job.is_active):
                jobs.start(corpus, run.user, jobs.MEASURE)


def _pretag_held(run: Run, corpus: Corpus, model: Model | None) -> list[str]:
    """The ads that people are about to see come first. Returns their texts."""
    held = list(queue.open_picks(corpus).exclude(person=None).select_related("ad"))
    _suggest(held, model)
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
    _suggest(picks, model)
    with run.saving():
        corpus.lock()
        corpus.picks.filter(person=None).delete()
        still_free = set(
            queue.waiting(corpus).filter(pk__in=[p.ad_id for p in picks]).values_list("pk", flat=True)
        )
        Pick.objects.bulk_create(pick for pick in picks if pick.ad_id in still_free)


def _suggest(picks: list[Pick], model: Model | None) -> None:
    found = [spans for spans, _confidence in model.predict([pick.ad for pick in picks])] if model else []
    for place, pick in enumerate(picks):
        pick.suggestions = found[place] if model else None
