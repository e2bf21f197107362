"""Minimum error rate training (Och 2003), regularised for tuning sets of a few hundred queries.

Each round decodes the tuning set and merges the n-best lists with those of earlier rounds. Weights
are fitted to bootstrap samples of the sentences, by bounded line searches on a smoothed error
curve, and the fits are averaged.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from clir.arrays import offsets_of
from clir.errors import InputError
from clir.runtime.progress import log, track
from clir.runtime.threads import thread_map
from clir.translate.decode.decoder import USUAL_NBEST
from clir.translate.decode.features import (
    MODEL,
    OPTIONS,
    UNKNOWN_PENALTY,
    named_weights,
    table_weight,
)
from clir.translate.mert.line_search import totals_along
from clir.translate.translator import PhraseTranslator
from clir.translation import Hypothesis

ROUNDS = 6
SAMPLES = 8
SWEEPS = 3
STEPS = np.linspace(-0.5, 0.5, 81)
SMOOTHING = 0.04  # the width of the window on the error curve, in units of weight
LARGEST_WEIGHT = 3.0
_WINDOW = np.exp(-0.5 * (np.subtract.outer(STEPS, STEPS) / SMOOTHING) ** 2)
_WINDOW /= _WINDOW.sum(axis=1, keepdims=True)


class Objective(Protocol):
    def statistics(self, sentence: int, hypotheses: Sequence[str], /) -> np.ndarray:
        """A row of numbers for each hypothesis; rows add up over sentences."""

    def score(self, totals: np.ndarray, /) -> np.ndarray:
        """A score for each row of summed statistics; higher is better."""


class Candidates(NamedTuple):
    """The hypotheses of sentence s are those from `offsets[s]` to `offsets[s + 1]`."""

    offsets: np.ndarray
    values: np.ndarray  # values[column of the weight vector, hypothesis]
    statistics: np.ndarray


class NbestLists:
    """The merged n-best lists of all rounds. The statistics of a text are computed once."""

    def __init__(self, objective: Objective, size: int) -> None:
        self.objective = objective
        self._statistics: list[dict[str, np.ndarray]] = [{} for _ in range(size)]
        self._values: list[dict[tuple[str, bytes], np.ndarray]] = [{} for _ in range(size)]

    def __len__(self) -> int:
        return sum(map(len, self._values))

    def add(self, sentence: int, hypotheses: Sequence[Hypothesis]) -> np.ndarray:
        """Return the statistics of the first hypothesis."""
        known = self._statistics[sentence]
        if texts := [hypothesis.text for hypothesis in hypotheses if hypothesis.text not in known]:
            rows = np.asarray(self.objective.statistics(sentence, texts), np.float64)
            known.update(zip(texts, rows, strict=True))
        for text, _, _, values, _ in hypotheses:
            self._values[sentence].setdefault((text, values.tobytes()), values)
        return known[hypotheses[0].text]

    def candidates(self, translator: PhraseTranslator) -> Candidates:
        values = np.zeros((len(translator.vector), len(self)))
        values[translator.columns] = np.array([v for s in self._values for v in s.values()]).T
        sentences = zip(self._statistics, self._values, strict=True)
        statistics = np.array([known[text] for known, keys in sentences for text, _ in keys])
        return Candidates(offsets_of(np.array([*map(len, self._values)])), values, statistics)


def tune(
    translator: PhraseTranslator,
    sources: Sequence[str],
    objective: Objective,
    seed: int = 0,
    *,
    rounds: int = ROUNDS,
) -> dict[str, list[float]]:
    """The weights that decode `sources` best: those of some round, or else the translator's own.

    They keep the translator's scale, so that differences of score mean the same after tuning.
    """
    if not sources:
        raise InputError("there is nothing to tune on")
    lists = NbestLists(objective, len(sources))
    start = best = translator
    best_score = _decode(start, sources, lists, USUAL_NBEST)
    log.info("Tuning starts at %.4f", best_score)
    for number in range(1, rounds + 1):
        fit = partial(_fit, start, lists.candidates(start), objective)
        fits = list(thread_map(fit, np.random.default_rng(seed).spawn(SAMPLES)))
        translator = start.with_weights(named_weights(start.features, np.mean(fits, 0).round(6)))
        size = len(lists)
        score = _decode(translator, sources, lists, USUAL_NBEST if number < rounds else 1)
        log.info("Tuning, round %d of %d: %.4f", number, rounds, score)
        if score > best_score:
            best_score, best = score, translator
        if len(lists) == size:
            break
    return best.weights


def _decode(
    translator: PhraseTranslator, sources: Sequence[str], lists: NbestLists, n: int
) -> float:
    """Add each sentence's n best to the lists, and return the objective's score of the 1-best."""
    translations = track(thread_map(partial(translator.translate, n=n), sources), "Decoded")
    rows = [lists.add(i, translation.hypotheses) for i, translation in enumerate(translations)]
    return float(lists.objective.score(np.sum(rows, axis=0, keepdims=True))[0])


def _fit(
    start: PhraseTranslator,
    candidates: Candidates,
    objective: Objective,
    random: np.random.Generator,
) -> np.ndarray:
    """Coordinate ascent on the weights, on one bootstrap sample of the sentences."""
    size = len(candidates.offsets) - 1
    counts = np.bincount(random.integers(size, size=size), minlength=size)
    lowest, highest = _bounds(start)
    weights = start.vector.copy()
    heights = sum(
        weight * values for weight, values in zip(weights, candidates.values, strict=True)
    )
    tunable = start.columns[start.columns != UNKNOWN_PENALTY]
    for column in np.concatenate([random.permutation(tunable) for _ in range(SWEEPS)]):
        slopes = candidates.values[column]
        changes = np.zeros((len(STEPS), candidates.statistics.shape[1]))
        totals_along(
            candidates.offsets, counts, candidates.statistics, heights, slopes, STEPS, changes
        )
        curve = _WINDOW @ objective.score(changes.cumsum(axis=0))
        curve -= 1e-9 * np.abs(STEPS)  # on a plateau, stay
        reached = weights[column] + STEPS
        curve[(reached < lowest[column]) | (reached > highest[column])] = -np.inf
        step = STEPS[curve.argmax()]
        weights[column] += step
        heights += step * slopes
    if (scale := _scale(start, weights)) <= 0 or _scale(start, start.vector) <= 0:
        return start.vector
    weights[tunable] *= _scale(start, start.vector) / scale
    return np.clip(weights, lowest, highest)


def _bounds(start: PhraseTranslator) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest weights. Only counts, not log probabilities, may weigh negatively."""
    lowest = np.zeros_like(start.vector)
    for feature in start.features:
        if feature.kind in ("WordPenalty", "PhrasePenalty", OPTIONS):
            lowest[feature.columns[-1]] = -LARGEST_WEIGHT
    return np.minimum(lowest, start.vector), np.maximum(LARGEST_WEIGHT, start.vector)


def _scale(translator: PhraseTranslator, weights: np.ndarray) -> float:
    """The total weight of the phrase table and the language models, which tuning holds fixed."""
    models = [feature.column for feature in translator.features if feature.kind == MODEL]
    return table_weight(translator.features, weights) + float(weights[models].sum())
