"""After a change: trains a quick model, and with it fills the queue, pre-tags it, and fills in older ads."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.engine import picking
from annotation.engine.tagger import Tagger
from annotation.engine.types import MIN_ADS, RANDOM_EVERY, Example, StoredSpan
from annotation.engine.types import Suggestion as Guess
from annotation.models import RELATION, Ad, Attribute, Corpus, Pick, Report, Suggestion
from annotation.selectors import queue, reports
from annotation.selectors.examples import training_examples
from annotation.selectors.loading import Most, chunks
from annotation.selectors.schema import Schema, stored_spans
from annotation.selectors.unchecked import unchecked_ads
from annotation.services import jobs
from annotation.tasks.training import MOST_FOR_SUGGESTIONS, Model, learn_conventions, own_model, stored_model
from labelwright.jobs.running import Run
from labelwright.relations import changes

#: With fewer tagged ads, suggestions take longer to clear than to do without.
FEWEST_TO_SUGGEST = 3
_POOL, _POOL_TO_SEEK_IN = Most(400, 1_000_000), Most(2000, 2_000_000)
_QUEUE_LENGTH = 48
# Each of the first ads changes the model; later it takes a tenth more, up to this many.
_MOST_SAVES_BETWEEN = 20
_LONGEST_REST = timedelta(seconds=30)
_MEASURE_AGAIN_AFTER = 1.25


def retrain(run: Run) -> None:
    """Leaves the worker at rest for twice as long as it took, once there is a model worth keeping."""
    corpus, started = Corpus.of(run.project), timezone.now()
    tagged, schema = corpus.count_decided(), Schema(corpus)
    saves = min(tagged // 10, _MOST_SAVES_BETWEEN)
    _rest(run, corpus, saves, _LONGEST_REST)
    examples = training_examples(corpus, schema, MOST_FOR_SUGGESTIONS)
    finished = [each for each in examples if len(each.unchecked) < len(schema.attributes) or not each.spans]
    model = stored_model(corpus, borrowed=True)
    # A later file may have replaced every tagged ad, while their model goes on extracting.
    if not model and (finished or not corpus.stored_models.filter(in_use=True).exists()):
        learn_conventions(run, corpus, finished)
    can_learn = sum(bool(example.spans) for example in finished) >= FEWEST_TO_SUGGEST
    if not model:
        model = own_model(run, corpus, examples, hurried=True) if can_learn else Model(Tagger.untrained(), {})
    in_hands = queue.open_picks(corpus).filter(kind=Pick.Kind.FIRST).exclude(person=None)
    # The ads that people are about to see come first.
    held = _pretag(run, corpus, model, in_hands)
    _refill(run, corpus, model, finished, held, tagged + len(held))
    # Whoever asked for ads while the queue was still empty drew them bare.
    _pretag(run, corpus, model, in_hands.filter(suggestions__isnull=True))
    _fill_in(run, corpus, model)
    _rest(run, corpus, saves, min(2 * (timezone.now() - started), _LONGEST_REST))
    if can_learn and len(finished) >= MIN_ADS:
        _measure_when_due(run, corpus, tagged)


def _rest(run: Run, corpus: Corpus, saves: int, duration: timedelta) -> None:
    until = timezone.now() + duration * (saves > 1)
    with run.saving():
        Corpus.objects.filter(pk=corpus.pk).update(
            retrain_at_change=corpus.changes + saves, retrain_after=until
        )


def _measure_when_due(run: Run, corpus: Corpus, tagged: int) -> None:
    measured, basis = Report.objects.filter(corpus=corpus).values_list(
        "tagged", "details__basis"
    ).first() or (0, None)
    job = jobs.latest(corpus, jobs.MEASURE)
    has_grown = tagged >= max(measured + MIN_ADS, measured * _MEASURE_AGAIN_AFTER) and not (
        job and job.is_active
    )
    if has_grown or (measured and not reports.still_holds(basis, corpus, Schema(corpus))):
        with run.saving():
            jobs.start(corpus, run.user, jobs.MEASURE)


def _pretag(run: Run, corpus: Corpus, model: Model, picks: QuerySet[Pick]) -> list[str]:
    """Returns the ads' texts."""
    held = list(picks.select_related("ad"))
    guesses = model.predict(corpus, [pick.ad for pick in held], Schema(corpus), for_review=True)
    for pick, guess in zip(held, guesses, strict=True):
        pick.suggestions = _offered(guess, model)
    with run.saving():
        corpus.lock()
        Pick.objects.bulk_update(held, ["suggestions"])
    return [pick.ad.text for pick in held]


def _refill(
    run: Run, corpus: Corpus, model: Model, tagged: Sequence[Example], held: list[str], turn: int
) -> None:
    schema = Schema(corpus)
    sought = schema.current(corpus.sought_id or 0)
    pool = queue.draw_within(queue.waiting(corpus), _POOL_TO_SEEK_IN if sought else _POOL)
    pool += [pick.ad for pick in _to_take_back(corpus, sought) if pick.ad not in pool]
    # The engine tells whose turn it is to be random by how many are taken, and `tagged` is capped.
    taken = [example.text for example in tagged] + held
    taken += [""] * ((turn - len(taken)) % RANDOM_EVERY)
    guesses = model.predict(corpus, pool, schema, for_review=True)
    outlook = picking.Outlook.of(model.chances(pool), guesses, tagged)
    chosen = picking.pick(
        [ad.text for ad in pool], taken, _QUEUE_LENGTH, outlook, sought=str(sought.pk) if sought else ""
    )
    picks = [
        Pick(
            corpus=corpus,
            ad=pool[place],
            random=random,
            sought=sought,
            suggestions=_offered(guesses[place], model),
        )
        for place, random in chosen
    ]
    with run.saving():
        corpus.lock()
        corpus.picks.filter(kind=Pick.Kind.FIRST, person=None).delete()
        Pick.objects.filter(pk__in=[pick.pk for pick in _to_take_back(corpus, sought)]).delete()
        still_free = set(
            queue.waiting(corpus).filter(pk__in=[p.ad_id for p in picks]).values_list("pk", flat=True)
        )
        Pick.objects.bulk_create(pick for pick in picks if pick.ad_id in still_free)


def _to_take_back(corpus: Corpus, sought: Attribute | None) -> list[Pick]:
    """What people hold that was picked for another attribute, but for the ad on each one's screen."""
    hands = corpus.picks.exclude(person=None).order_by(F("taken_at").asc(nulls_first=True), "pk")
    people, stale, sought_id = set(), [], sought.pk if sought else None
    for pick in hands.select_related("ad").defer("suggestions"):
        if pick.person_id in people and pick.kind == Pick.Kind.FIRST and pick.sought_id != sought_id:
            stale.append(pick)
        people.add(pick.person_id)
    return stale


def _offered(guess: Guess, model: Model) -> list[StoredSpan] | None:
    return stored_spans(guess) if guess.spans or model.tagger.attributes else None


def _fill_in(run: Run, corpus: Corpus, model: Model) -> None:
    """Guesses at what nobody looked for in the tagged ads, for their rows and for the quick pass."""
    schema = Schema(corpus)
    newest = unchecked_ads(corpus, schema).order_by("-number").values_list("pk", flat=True)
    for ids in chunks(list(newest[: MOST_FOR_SUGGESTIONS.ads])):
        _guess_at(run, corpus, model, schema, list(Ad.objects.filter(pk__in=ids)))


def _guess_at(run: Run, corpus: Corpus, model: Model, schema: Schema, ads: list[Ad]) -> None:
    guesses = model.predict(corpus, ads, schema)
    chances = picking.Outlook.of(model.chances(ads), guesses, []).chances
    rows = [
        Suggestion(ad=ad, spans=stored_spans(guess), confidence=guess.confidence, chances=own)
        for ad, guess, own in zip(ads, guesses, chances, strict=True)
        if _offered(guess, model) is not None
    ]
    if rows:
        with run.saving():
            Suggestion.objects.bulk_create(
                rows,
                update_conflicts=True,
                unique_fields=["ad"],
                update_fields=["spans", "confidence", "chances"],
            )
            changes.mark(run.project, RELATION, sorted(row.ad.row_id for row in rows))
