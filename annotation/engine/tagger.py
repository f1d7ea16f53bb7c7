"""Trains a model on tagged ads, applies it, saves it and loads it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from annotation.engine.models.batches import batches, tables_fit, with_tables
from annotation.engine.models.calibration import Calibration
from annotation.engine.models.candidates import with_rules
from annotation.engine.models.combined import Combined
from annotation.engine.models.decoding import Decoder, Model, decoded, suggestions, untrained
from annotation.engine.models.guesses import filled
from annotation.engine.models.hmm import FlatHmm
from annotation.engine.models.hmm_training import train_hmm
from annotation.engine.models.nested import NestedHmm
from annotation.engine.models.pretags import pretags, with_pretags
from annotation.engine.models.unchecked import first_guesses
from annotation.engine.rows.maker import AttributeReader
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import EXTRA, Label, LabelledTexts
from annotation.engine.text.phrases import phrase_of
from annotation.engine.text.words import Texts
from annotation.engine.types import (
    DEFAULT_MODEL,
    MIN_ADS,
    MODELS,
    CannotTrain,
    Example,
    Suggestion,
    first_examples,
    within,
)
from labelwright.files.ads.types import Span
from labelwright.learning import arrays
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

_KIND, _FORMAT = "tagging model", 2
_CLASSES: dict[str, type[Combined | FlatHmm | NestedHmm]] = {
    "combined": Combined,
    "hmm": FlatHmm,
    "nested": NestedHmm,
}
_FOLDS, _ADS_TO_CALIBRATE = 4, 30
_CHARACTERS_HELD, _CHARACTERS_TO_CALIBRATE = 300_000, 1_500_000
_CHARACTERS_A_CHUNK = 6_000_000
# Characters × attributes, since each one's rules are matched against the whole chunk.
_WORK_A_CHUNK = 120_000_000


class Backing(NamedTuple):
    """For each token of a tagged ad: where it is, and the model's probability for its tag and for EXTRA."""

    starts: np.ndarray
    ends: np.ndarray
    given: np.ndarray
    extra: np.ndarray


@dataclass(frozen=True)
class Tagger:
    """A trained model. It never changes, so threads may share it."""

    model_name: str
    _labels: list[Label]
    _model: Model | None
    #: What the user should know about how it was trained.
    notes: tuple[str, ...] = ()
    _calibration: Calibration | None = None
    _settled: frozenset[str] = frozenset()

    @classmethod
    def untrained(cls) -> "Tagger":
        """It tags by the attributes' lists, rules and fields alone."""
        return cls("", [EXTRA], None)

    @property
    def attributes(self) -> list[str]:
        """In the order in which the tagged ads first show them."""
        return list(dict.fromkeys(attribute for attribute, _meta in self._labels[1:]))

    def predict(
        self,
        texts: Sequence[str],
        progress: Progress = silent,
        *,
        readers: Mapping[str, AttributeReader] | None = None,
        fields: Sequence[Mapping[str, Any]] = (),
        for_review: bool = False,
        threads: int = 1,
    ) -> list[Suggestion]:
        """One for each text. A text's spans do not depend on the texts that come with it.

        `readers` hold the attributes' rules and lists, and `fields` each ad's own fields. `for_review` is for
        ads that a person will check: there, rules alone pre-tag an attribute that the model has yet to meet.
        """
        found: list[Suggestion] = []
        readers = readers or {}
        by_rules = [name for name in readers if for_review and (name, False) not in self._labels]
        unmet = [name for name in readers if (name, True) not in self._labels]
        characters = min(_CHARACTERS_A_CHUNK, _WORK_A_CHUNK // max(len(readers), 1))
        for chunk, tokenized in _chunks(texts, characters, len(self._labels)):
            progress(_("Tagging ads"), len(found), len(texts))
            own = pretags(
                chunk,
                tokenized,
                readers,
                fields[len(found) : len(found) + len(chunk)],
                by_rules,
                unmet,
                self._settled,
            )
            # On products this small, threads only wait for each other, and badly so on a busy machine.
            with threadpool_limits(1, "blas"):
                decoder, labels = (
                    with_rules(self._decoder(tokenized), chunk, tokenized, self._labels, readers),
                    self._labels,
                )
                if own:
                    decoder, labels = with_pretags(decoder, tokenized, labels, own)
                found += suggestions(tokenized, labels, decoder, self._calibration, threads)
        if any(reader.rules.rejected_words for reader in readers.values()):
            return [_without_rejected(*pair, readers) for pair in zip(texts, found, strict=True)]
        return found

    def chances(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """For each text and attribute, the probability of the token that is likeliest to be of it."""
        tokenized, names = Texts(texts), self.attributes
        members = np.array([[name == own for name in names] for own, _meta in self._labels], np.float32)
        found = np.zeros((len(texts), len(names)))
        with threadpool_limits(1, "blas"):
            decoder = self._decoder(tokenized)
            for batch in batches(tokenized, len(self._labels)):
                firsts = batch.chains.firsts
                best = np.maximum.reduceat(decoder(batch).probabilities @ members, firsts)
                np.maximum.at(found, tokenized.chains.owners[batch.tokens[firsts]], best)
        return [dict(zip(names, row, strict=True)) for row in found.round(3).tolist()]

    def backing(self, examples: Sequence[Example]) -> list[Backing]:
        tokenized = LabelledTexts(examples)
        numbers = {label: number for number, label in enumerate(self._labels)}
        tags = np.array([numbers.get(label, -1) for label in tokenized.labels])[tokenized.label_ids]
        given, extra = np.zeros((2, len(tokenized.word_ids)))
        with threadpool_limits(1, "blas"):
            decoder = self._decoder(tokenized)
            for batch in batches(tokenized, len(self._labels)):
                shares, own = decoder(batch).probabilities, tags[batch.tokens]
                given[batch.tokens] = shares[np.arange(len(shares)), own] * (own >= 0)
                extra[batch.tokens] = shares[:, 0]
        columns = tokenized.tokens.starts, tokenized.tokens.ends, given, extra
        return [Backing(*(column[a:b] for column in columns)) for a, b in pairwise(tokenized.bounds)]

    def to_bytes(self) -> bytes:
        assert self._model
        details, tables = self._model.stored()
        header = {"model": self.model_name, "labels": self._labels, "notes": self.notes, "details": details}
        calibration = {"calibration": asdict(self._calibration)} if self._calibration else {}
        return arrays.pack(_KIND, _FORMAT, header | calibration | {"settled": sorted(self._settled)}, tables)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Tagger":
        """Raises UnreadableModel."""
        header, tables = arrays.unpack(data, _KIND, _FORMAT)
        model = _CLASSES[header["model"]].restore(header["details"], tables)
        labels = [(attribute, meta) for attribute, meta in header["labels"]]
        calibration = Calibration(**header["calibration"]) if "calibration" in header else None
        return cls(
            header["model"],
            labels,
            model,
            tuple(header["notes"]),
            calibration,
            frozenset(header.get("settled", ())),
        )

    def _decoder(self, texts: Texts) -> Decoder:
        return with_tables(self._model.decoder, texts, len(self._labels)) if self._model else untrained


def train(
    examples: Sequence[Example],
    corpus: Corpus,
    model_name: str = DEFAULT_MODEL,
    progress: Progress = silent,
    *,
    hurried: bool = False,
    calibrated: bool = True,
) -> Tagger:
    """The same arguments give the same model. `hurried` is for a person who waits. Raises CannotTrain."""
    if model_name not in MODELS:
        raise CannotTrain(
            _("There is no model named “%(name)s”. Choose one of %(names)s.")
            % {"name": model_name, "names": ", ".join(MODELS)}
        )
    tagged = LabelledTexts(examples)
    if len(tagged.labels) == 1:
        raise CannotTrain(_("No ad has a tag yet. Tag a few ads first: the model learns from them."))
    # These matrix products are too small to gain from threads.
    with threadpool_limits(1, "blas"):
        # First, so that its models are gone before this one is made.
        calibration = (
            _calibration(examples, corpus, model_name, progress) if calibrated and not hurried else None
        )
        guesses = None
        if tagged.unchecked.any():
            guesses = first_guesses(
                examples, tagged, corpus, progress, model_name=model_name, hurried=hurried
            )
        model: Model
        notes: tuple[str, ...] = ()
        if model_name == "combined":
            model = Combined.train(tagged, corpus, progress, hurried, guesses)
            notes = corpus.embeddings(progress).notes
        else:
            whole, is_nested = filled(tagged, guesses.of) if guesses else tagged, model_name == "nested"
            model = NestedHmm.train(whole) if is_nested else train_hmm(whole, corpus.em_texts, progress)
    return Tagger(model_name, tagged.labels, model, notes, calibration, tagged.settled_words())


def _calibration(
    examples: Sequence[Example], corpus: Corpus, model_name: str, progress: Progress
) -> Calibration | None:
    """Holds back a quarter of the ads at a time, until enough are scored."""
    texts, scored = list(dict.fromkeys(example.text for example in examples)), []
    if len(texts) < MIN_ADS:
        return None
    for fold in range(min(_FOLDS, max(round(_FOLDS * _ADS_TO_CALIBRATE / len(texts)), 1))):
        own = set(texts[fold::_FOLDS])
        held, rest = ([each for each in examples if (each.text in own) is side] for side in (True, False))
        held, rest = first_examples(held, _CHARACTERS_HELD), first_examples(rest, _CHARACTERS_TO_CALIBRATE)
        if not held or not any(span for each in rest for span in each.spans):
            continue
        tagger, truth = train(rest, corpus, model_name, progress, hurried=True), LabelledTexts(held)
        said, sureness, extra, _closes = decoded(truth, len(tagger._labels), tagger._decoder(truth))
        numbers = {label: n for n, label in enumerate(dict.fromkeys([*tagger._labels, *truth.labels]))}
        given = np.array([numbers[label] for label in truth.labels])[truth.label_ids]
        unchecked = np.array([[name in each.unchecked for name, _meta in tagger._labels] for each in held])
        counts = (given > 0) | ~unchecked[truth.chains.owners, said]
        scored.append([column[counts] for column in (given, said, sureness, extra)])
    return Calibration.learn(*map(np.concatenate, zip(*scored, strict=True))) if scored else None


def _without_rejected(text: str, found: Suggestion, readers: Mapping[str, AttributeReader]) -> Suggestion:
    def is_rejected(span: Span) -> bool:
        words = (
            readers[span.attribute].rules.rejected_words if span.meta and span.attribute in readers else ()
        )
        return bool(words) and phrase_of(text[span.start : span.end]) in map(phrase_of, words)

    kept = [
        pair for pair in zip(found.spans, found.span_confidences, strict=True) if not is_rejected(pair[0])
    ]
    return Suggestion([span for span, _sure in kept], [sure for _span, sure in kept], found.confidence)


def _chunks(texts: Sequence[str], characters: int, labels: int) -> Iterator[tuple[Sequence[str], Texts]]:
    """As large as their tables allow, since each chunk works out its distinct words anew."""
    first = 0
    while first < len(texts):
        lengths = (len(texts[place]) for place in range(first, len(texts)))
        chunk = texts[first : first + within(lengths, characters)]
        tokenized = Texts(chunk)
        if len(chunk) > 1 and not tables_fit(tokenized, labels):
            characters = min(characters, sum(map(len, chunk))) // 2
            continue
        yield chunk, tokenized
        first += len(chunk)
