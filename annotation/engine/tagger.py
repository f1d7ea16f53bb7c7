"""Trains a model on tagged ads, applies it, saves it and loads it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from annotation.engine.models.candidates import with_rules
from annotation.engine.models.combined import Combined
from annotation.engine.models.decoding import Model, suggestions
from annotation.engine.models.hmm import FlatHmm
from annotation.engine.models.hmm_training import train_hmm
from annotation.engine.models.nested import NestedHmm
from annotation.engine.rows.maker import AttributeReader
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import Label, LabelledTexts
from annotation.engine.text.words import Texts
from annotation.engine.types import DEFAULT_MODEL, MODELS, CannotTrain, Example, Suggestion
from labelwright.learning import arrays
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

_KIND, _FORMAT = "tagging model", 2
_CLASSES: dict[str, type[Combined | FlatHmm | NestedHmm]] = {
    "combined": Combined,
    "hmm": FlatHmm,
    "nested": NestedHmm,
}
_CHARACTERS_A_CHUNK = 3_000_000


@dataclass(frozen=True)
class Tagger:
    """A trained model. It never changes, so threads may share it."""

    model_name: str
    _labels: list[Label]
    _model: Model
    #: What the user should know about how it was trained.
    notes: tuple[str, ...] = ()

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
    ) -> list[Suggestion]:
        """One for each text. A text's spans do not depend on the texts that come with it.

        `readers` hold the attributes' rules.
        """
        found: list[Suggestion] = []
        for chunk in _chunks(texts):
            progress(_("Tagging ads"), len(found), len(texts))
            tokenized = Texts(chunk)
            # On products this small, threads only wait for each other, and badly so on a busy machine.
            with threadpool_limits(1, "blas"):
                decoder = self._model.decoder(tokenized)
                if readers:
                    decoder = with_rules(decoder, chunk, tokenized, self._labels, readers)
                found += suggestions(tokenized, self._labels, decoder)
        return found

    def to_bytes(self) -> bytes:
        details, tables = self._model.stored()
        header = {"model": self.model_name, "labels": self._labels, "notes": self.notes, "details": details}
        return arrays.pack(_KIND, _FORMAT, header, tables)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Tagger":
        """Raises UnreadableModel."""
        header, tables = arrays.unpack(data, _KIND, _FORMAT)
        model = _CLASSES[header["model"]].restore(header["details"], tables)
        labels = [(attribute, meta) for attribute, meta in header["labels"]]
        return cls(header["model"], labels, model, tuple(header["notes"]))


def train(
    examples: Sequence[Example],
    corpus: Corpus,
    model_name: str = DEFAULT_MODEL,
    progress: Progress = silent,
    *,
    hurried: bool = False,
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
    model: Model
    notes: tuple[str, ...] = ()
    # These matrix products are too small to gain from threads.
    with threadpool_limits(1, "blas"):
        if model_name == "nested":
            model = NestedHmm.train(tagged)
        elif model_name == "hmm":
            model = train_hmm(tagged, corpus.em_texts, progress)
        else:
            model = Combined.train(tagged, corpus, progress, hurried)
            notes = corpus.embeddings(progress).notes
    return Tagger(model_name, tagged.labels, model, notes)


def _chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    first = size = 0
    for place, text in enumerate(texts, 1):
        size += len(text)
        if size >= _CHARACTERS_A_CHUNK or place == len(texts):
            yield texts[first:place]
            first, size = place, 0
