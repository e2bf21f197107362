"""Data selection: which sentences of a general corpus resemble a sample of the domain."""

import numpy as np

from clir.translate.corpus import Text
from clir.translate.lm.estimate import estimate
from clir.translate.lm.score import sentence_scores
from clir.translate.vocabulary import UNKNOWN

ORDER = 3


def cross_entropy_difference(corpus: Text, sample: Text, seed: int = 0) -> np.ndarray:
    """H_domain - H_general of each sentence, per word; lower is closer (Moore and Lewis 2010).

    The general model is trained on a random part of the corpus, as large as the sample. There are
    two such models, so that no sentence is scored by one that has seen it. The vocabulary of all
    models is the words that occur at least twice in the sample.
    """
    size = 1 + int(max(corpus.words.max(initial=0), sample.words.max(initial=0)))
    common = np.bincount(sample.words, minlength=size) > 1
    corpus, sample = (
        Text(np.where(common[text.words], text.words, np.int32(UNKNOWN)), text.offsets)
        for text in (corpus, sample)
    )

    def scores(training: Text, text: Text) -> np.ndarray:
        return sentence_scores(estimate(*training, size, ORDER, whole_vocabulary=True), *text)

    shuffled = np.random.default_rng(seed).permutation(corpus.size)
    enough = int(np.searchsorted(np.cumsum(corpus.lengths[shuffled]), len(sample.words))) + 1
    count = min(enough, corpus.size // 2)
    first, second = corpus.take(shuffled[:count]), corpus.take(shuffled[count : 2 * count])
    general = scores(first, corpus)
    general[shuffled[:count]] = scores(second, first)
    return (general - scores(sample, corpus)) / (corpus.lengths + 1)


def lowest(costs: np.ndarray, count: int) -> np.ndarray:
    """The mask of the `count` lowest finite costs; earlier sentences win ties."""
    chosen = np.zeros(len(costs), bool)
    chosen[np.argsort(costs, kind="stable")[:count]] = True
    return chosen & np.isfinite(costs)
