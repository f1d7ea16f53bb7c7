"""The default model: a CRF and the flattened HMM, voting on each token.

With few tagged ads they err differently: the CRF leans to the common labels, the HMM to the rare.
"""

from dataclasses import dataclass

import numpy as np

from annotation.engine.models.batches import Batch, batches, in_cache, with_tables
from annotation.engine.models.crf_training import train_crf
from annotation.engine.models.decoding import Decoder, Stored, Verdict
from annotation.engine.models.guesses import Guesses, filled
from annotation.engine.models.hmm import FlatHmm
from annotation.engine.models.hmm_training import train_hmm
from annotation.engine.models.word_crf import WordCrf
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import Texts
from labelwright.learning.chain import normalise
from labelwright.progress import Progress

# The powers of a geometric mean. They sum to less than 1 because both models are too sure.
_CRF_POWER, _HMM_POWER = 0.3, 0.21
_RARITY_POWER = 0.1


@dataclass(frozen=True)
class Combined:
    crf: WordCrf
    hmm: FlatHmm
    favours: np.ndarray  # (labels,) a rare label wins a close vote

    @classmethod
    def train(
        cls,
        tagged: LabelledTexts,
        corpus: Corpus,
        progress: Progress,
        hurried: bool = False,
        guesses: Guesses | None = None,
    ) -> "Combined":
        crf, labels = train_crf(tagged, corpus, progress, hurried, guesses), len(tagged.labels)
        untagged = corpus.em_texts
        guide = np.empty((len(untagged.word_ids), labels), np.float32) if untagged.words else None
        if guide is not None:
            marginals = with_tables(crf.marginals, untagged, labels)
            for batch in batches(untagged, labels):
                guide[batch.tokens] = marginals(batch)
        if guesses is not None:
            tagged = filled(tagged, with_tables(crf.marginals, tagged, labels))
        favours = (np.bincount(tagged.label_ids) + 1) ** -_RARITY_POWER
        return cls(crf, train_hmm(tagged, untagged, progress, guide), favours.astype(np.float32))

    def decoder(self, texts: Texts) -> Decoder:
        crf, hmm = self.crf.marginals(texts), self.hmm.marginals(texts)

        def decode(batch: Batch) -> Verdict:
            sums, votes = hmm(batch), crf(batch)
            label_ids = np.empty(len(votes), np.intp)
            for rows in in_cache(*votes.shape):
                label_ids[rows] = (_vote(votes[rows], sums[rows, :-1]) * self.favours).argmax(axis=1)
            return Verdict(votes, label_ids, sums[:, -1])

        return decode

    def stored(self) -> Stored:
        (crf, crf_arrays), (hmm, hmm_arrays) = self.crf.stored(), self.hmm.stored()
        return {"crf": crf, "hmm": hmm}, crf_arrays | hmm_arrays | {"favours": self.favours}

    @classmethod
    def restore(cls, details: dict, arrays: dict[str, np.ndarray]) -> "Combined":
        return cls(
            WordCrf.restore(details["crf"], arrays),
            FlatHmm.restore(details["hmm"], arrays),
            arrays["favours"],
        )


def _vote(crf: np.ndarray, hmm: np.ndarray) -> np.ndarray:
    """In the place of the CRF's probabilities."""
    # The HMM's floor is high: it gives nothing to a kind of token that a label has not had yet.
    logs = _HMM_POWER * np.log(hmm + 1e-4) + _CRF_POWER * np.log(crf + 1e-9)
    return normalise(np.exp(logs, out=crf), np.ones((crf.shape[1], 1), crf.dtype))
