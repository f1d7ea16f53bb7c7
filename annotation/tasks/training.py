"""Trains a corpus's model, stores it and loads it."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

from django.db.models.functions import Left

from annotation.engine.rows.attributes import Conventions
from annotation.engine.tagger import Tagger, train
from annotation.engine.text import corpus as engine
from annotation.engine.types import Example, Suggestion
from annotation.models import Ad, Corpus, StoredModel
from annotation.models.ads import AdText
from annotation.selectors.loading import Most
from annotation.selectors.schema import Schema
from labelwright.jobs.running import Run
from labelwright.projects.models import Project

#: Suggestions must come within seconds; an extraction can take its time.
MOST_FOR_SUGGESTIONS, MOST_FOR_EXTRACTION = Most(300, 600_000), Most(5000, 6_000_000)
_ADS_FOR_CONVENTIONS = 200
_LONGEST_WEIGHED = 3000


@dataclass(frozen=True)
class Model:
    tagger: Tagger
    attribute_ids: dict[str, int]

    def predict(
        self, corpus: Corpus, ads: Sequence[AdText], schema: Schema, *, for_review: bool = False
    ) -> list[Suggestion]:
        """Under the ids of the attributes here."""
        ids = {
            str(each.pk): each.pk for each in schema.attributes if each.pk not in self.attribute_ids.values()
        }
        ids |= self.attribute_ids
        ours = {name: schema.current(pk) for name, pk in ids.items()}
        readers = {name: schema.maker.reader(str(each.pk)) for name, each in ours.items() if each}
        fields = [corpus.fields_of(ad) for ad in ads] if schema.maker.tied else []
        found = self.tagger.predict(
            [ad.text for ad in ads], readers=readers, fields=fields, for_review=for_review
        )
        if all(name == str(pk) for name, pk in ids.items()):
            return found
        return [
            replace(each, spans=[span._replace(attribute=str(ids[span.attribute])) for span in each.spans])
            for each in found
        ]

    def chances(self, ads: Sequence[Ad]) -> list[dict[str, float]]:
        found = self.tagger.chances([ad.text[:_LONGEST_WEIGHED] for ad in ads])
        return [{str(self.attribute_ids[name]): chance for name, chance in each.items()} for each in found]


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
    return _learnt_from(
        tuple(ads.values_list(Left("text", engine.SAMPLE_LENGTH), flat=True)[: engine.SAMPLE_ADS])
    )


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
