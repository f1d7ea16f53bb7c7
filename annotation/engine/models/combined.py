"""The default model: a CRF and the flattened HMM, voting on each token.

With few tagged ads they err differently: the CRF leans to the common labels, the HMM to the rare.
"""

from dataclasses import dataclass

import numpy as np

from annotation.engine.models.decoding import Batch, Decoder, Stored, Verdict
from annotation.engine.models.hmm import FlatHmm
from annotation.engine.models.hmm_training import train_hmm
from annotation.engine.models.word_crf import WordCrf
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import Texts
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
        guesses: np.ndarray | None = None,
    ) -> "Combined":
        crf, untagged = WordCrf.train(tagged, corpus, progress, hurried, guesses), corpus.em_texts
        guide = crf.marginals(untagged)(Batch.whole(untagged)) if untagged.words else None
        if guesses is not None:
            tagged = tagged.filled(crf.marginals(tagged)(Batch.whole(tagged)))
        favours = (np.bincount(tagged.label_ids) + 1) ** -_RARITY_POWER
        return cls(crf, train_hmm(tagged, untagged, progress, guide), favours.astype(np.float32))

    def decoder(self, texts: Texts) -> Decoder:
        crf, hmm = self.crf.marginals(texts), self.hmm.decoder(texts)

        def decode(batch: Batch) -> Verdict:
            verdict = hmm(batch)
            # The HMM's floor is high: it gives nothing to a kind of token that a label has not had yet.
            votes = _HMM_POWER * np.log(verdict.probabilities + 1e-4)
            votes += _CRF_POWER * np.log(crf(batch) + 1e-9)
            np.exp(votes, out=votes)
            votes /= votes @ np.ones((votes.shape[1], 1), votes.dtype)
            return Verdict(votes, (votes * self.favours).argmax(axis=1), verdict.closes)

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
