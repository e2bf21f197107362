"""Which sentences of a pool resemble a sample of the domain."""

import numpy as np

from clir.translate.corpus import Text
from clir.translate.lm.estimate import estimate
from clir.translate.lm.score import sentence_scores
from clir.translate.vocabulary import UNKNOWN

ORDER = 3


def cross_entropy_difference(pool: Text, sample: Text, seed: int = 0) -> np.ndarray:
    """H_domain - H_general of each sentence, per word; lower is closer (Moore and Lewis 2010).

    The general model is trained on as many random words of the pool as the sample has. There are
    two such models, so that no sentence is scored by one that has seen it. All models know only
    the words that the sample has twice.
    """
    size = 1 + int(max(pool.words.max(initial=0), sample.words.max(initial=0)))
    common = np.bincount(sample.words, minlength=size) > 1
    pool, sample = (
        Text(np.where(common[text.words], text.words, np.int32(UNKNOWN)), text.offsets)
        for text in (pool, sample)
    )

    def scores(training: Text, text: Text) -> np.ndarray:
        return sentence_scores(estimate(*training, size, ORDER, whole_vocabulary=True), *text)

    shuffled = np.random.default_rng(seed).permutation(pool.size)
    enough = int(np.searchsorted(np.cumsum(pool.lengths[shuffled]), len(sample.words))) + 1
    count = min(enough, pool.size // 2)
    first, second = pool.take(shuffled[:count]), pool.take(shuffled[count : 2 * count])
    general = scores(first, pool)
    general[shuffled[:count]] = scores(second, first)
    return (general - scores(sample, pool)) / (pool.lengths + 1)


def lowest(costs: np.ndarray, count: int) -> np.ndarray:
    """The mask of the `count` lowest finite costs; earlier sentences win ties."""
    chosen = np.zeros(len(costs), bool)
    chosen[np.argsort(costs, kind="stable")[:count]] = True
    return chosen & np.isfinite(costs)
