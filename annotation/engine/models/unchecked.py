"""A first guess at the attributes that nobody looked for in some of the tagged ads."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from annotation.engine.models.batches import batches, with_tables
from annotation.engine.models.combined import Combined
from annotation.engine.models.decoding import Model
from annotation.engine.models.guesses import Guesses
from annotation.engine.models.hmm_training import train_hmm
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import Texts
from annotation.engine.types import Example, first_examples
from labelwright.progress import Progress

# A model of a few ads misses more than it makes up, so its log odds are raised. Then those of `combined`,
# which hedges, are multiplied by the second of these, and those of an HMM, which does not, by the third.
_BONUS, _COMBINED_POWER, _HMM_POWER = 1.5, 3.0, 0.3
_MOST_TEACHERS, _TEACHERS_CHARACTERS = 100, 300_000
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
) -> Guesses:
    """For each label, by a model of the ads that were checked for it.

    Left to itself, training would give an unchecked attribute every token that is hard to learn as EXTRA.
    """
    guesses = Guesses(tagged)
    for teachers, names in _by_teachers(examples, tagged).items():
        newest = [examples[place] for place in reversed(teachers[-_MOST_TEACHERS:])]
        own = LabelledTexts(first_examples(newest, _TEACHERS_CHARACTERS)[::-1])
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
        decoder = with_tables(model.decoder, tagged, len(own.labels))
        for batch in batches(tagged, len(tagged.labels), ads):
            shares = decoder(batch).probabilities @ same
            logs = np.log((shares + 1e-4) / (1 - shares.sum(axis=1, keepdims=True)).clip(1e-4))
            guesses.add(batch.tokens, labels, power * (logs + _BONUS))
    return guesses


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
