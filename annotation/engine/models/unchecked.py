"""A first guess at the attributes that nobody looked for in some of the tagged ads."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from annotation.engine.models.combined import Combined
from annotation.engine.models.decoding import Model, batches
from annotation.engine.models.hmm_training import train_hmm
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import Texts
from annotation.engine.types import Example
from labelwright.progress import Progress

# A model of a few ads misses more than it makes up, so its log odds are raised. Then those of `combined`,
# which hedges, are multiplied by the second of these, and those of an HMM, which does not, by the third.
_BONUS, _COMBINED_POWER, _HMM_POWER = 1.5, 3.0, 0.3
_MOST_TEACHERS = 100
# Where fewer of the ads than this are unchecked, a quick guess will do.
_FEW = 0.2


def first_guesses(
    examples: Sequence[Example],
    tagged: LabelledTexts,
    corpus: Corpus,
    progress: Progress,
    *,
    model_name: str,
    hurried: bool,
) -> np.ndarray:
    """(tokens, labels) log odds against EXTRA, by a model of the ads that were checked for the label.

    Left to itself, training would give an unchecked attribute every token that is hard to learn as EXTRA.
    """
    odds = np.zeros((len(tagged.word_ids), len(tagged.labels)), np.float32)
    for teachers, names in _by_teachers(examples, tagged).items():
        own = LabelledTexts([examples[place] for place in teachers[-_MOST_TEACHERS:]])
        labels = [number for number, (name, _meta) in enumerate(tagged.labels) if name in names]
        ads = np.flatnonzero(tagged.unchecked[:, labels].any(axis=1))
        is_quick = hurried or len(ads) < _FEW * len(examples)
        model: Model
        if model_name == "combined" and not is_quick:
            model, power = Combined.train(own, corpus, progress, hurried=True), _COMBINED_POWER
        else:
            model, power = train_hmm(own, Texts([]) if is_quick else corpus.em_texts, progress), _HMM_POWER
        same = np.array(
            [[theirs == tagged.labels[ours] for ours in labels] for theirs in own.labels], np.float32
        )
        decoder = model.decoder(tagged)
        for batch in batches(tagged, ads):
            shares = decoder(batch).probabilities @ same
            logs = np.log((shares + 1e-4) / (1 - shares.sum(axis=1, keepdims=True)).clip(1e-4))
            odds[batch.tokens[:, None], labels] = (power * (logs + _BONUS)).clip(-25, 25)
    return odds


def _by_teachers(examples: Sequence[Example], tagged: LabelledTexts) -> dict[tuple[int, ...], set[str]]:
    """Attributes that were added together share their ads, and so their model."""
    groups = defaultdict(set)
    holds = [{span.attribute for span in example.spans} for example in examples]
    for name in dict.fromkeys(
        tagged.labels[label][0] for label in np.flatnonzero(tagged.unchecked.any(axis=0))
    ):
        teachers = [place for place, example in enumerate(examples) if name not in example.unchecked]
        if not any(name in holds[place] for place in teachers):  # It was only ever tagged across ads.
            teachers += [place for place, names in enumerate(holds) if name in names]
        groups[tuple(teachers)].add(name)
    return groups
