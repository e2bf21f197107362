import random

import numpy as np
import pytest

from clir.evaluate.translation import Bleu, Per
from clir.translate.mert import LARGEST_WEIGHT, tune
from clir.translate.mert.line_search import totals_along
from tests.decode.toy import SOURCE, random_toy


@pytest.mark.parametrize("seed", range(20))
def test_the_envelope_agrees_with_trying_every_step(seed):
    draw = np.random.default_rng(seed)
    offsets = np.append(0, draw.integers(1, 30, 12).cumsum())
    counts = draw.integers(0, 3, 12)
    statistics = draw.random((offsets[-1], 3))
    heights, slopes = draw.normal(size=offsets[-1]), draw.normal(0, 3, offsets[-1]).round()
    steps, changes = np.linspace(-1, 1, 21), np.zeros((21, 3))
    totals_along(offsets, counts, statistics, heights, slopes, steps, changes)
    for step, totals in zip(steps, changes.cumsum(axis=0), strict=True):
        lists = np.split(heights + step * slopes, offsets[1:-1])
        winners = offsets[:-1] + [scores.argmax() for scores in lists]
        assert totals == pytest.approx(counts @ statistics[winners])


def score(translator, sources, objective):
    best = [translator.translate(source).hypotheses[0].text for source in sources]
    rows = [objective.statistics(i, [text]) for i, text in enumerate(best)]
    return objective.score(sum(rows))[0]


def task(tmp_path, metric, seeds):
    """References that other weights of the same model produce."""
    start = random_toy(2).open(tmp_path)
    teacher = start.with_weights({"TM0": [0.9, 0, 0, 0.1], "LM0": [0.2], "WordPenalty0": [0.5]})
    sources = [" ".join(random.Random(seed).choices(SOURCE, k=5)) for seed in seeds]
    references = [[teacher.translate(source).hypotheses[0].text] for source in sources]
    objective = metric([])
    objective.references = [[text.split() for text in texts] for texts in references]
    return start, sources, objective


@pytest.mark.parametrize("metric", [Per, Bleu])
def test_tuning_carries_over_to_new_sentences(tmp_path, metric):
    start, sources, objective = task(tmp_path, metric, range(40))
    tuned = start.with_weights(tune(start, sources, objective))
    _, *held_out = task(tmp_path, metric, range(100, 140))
    assert score(tuned, *held_out) > score(start, *held_out) + 0.05
    assert tuned.weights["UnknownWordPenalty0"] == [1]
    assert min(tuned.weights["TM0"]) >= 0 and np.abs(tuned.vector).max() <= LARGEST_WEIGHT
    before, after = (sum(t.weights["TM0"] + t.weights["LM0"]) for t in (start, tuned))
    assert after == pytest.approx(before, rel=0.02)


def test_only_the_seed_changes_the_result(tmp_path, monkeypatch):
    problem = task(tmp_path, Per, range(15))
    results = []
    for threads, seed in (("1", 0), ("3", 0), ("1", 1)):
        monkeypatch.setenv("CLIR_THREADS", threads)
        results.append(tune(*problem, seed, rounds=2))
    assert results[0] == results[1] != results[2]


class MeanValue:
    """The shape of a retrieval objective: a value for each hypothesis, and a count."""

    def __init__(self, value):
        self.value = value

    def statistics(self, sentence, hypotheses):
        return np.array([(self.value(text), 1) for text in hypotheses])

    def score(self, totals):
        return totals[:, 0] / totals[:, 1]


@pytest.mark.parametrize("seed", range(4))
def test_noise_never_leaves_it_worse_than_the_start(tmp_path, seed):
    start, sources, _ = task(tmp_path, Per, range(10))
    noise = MeanValue(lambda text: random.Random(f"{seed}{text}").random())
    tuned = start.with_weights(tune(start, sources, noise, rounds=2))
    assert score(tuned, sources, noise) >= score(start, sources, noise)


def test_a_flat_objective_keeps_the_weights(german):
    assert tune(german, ["krebs", "", "xyz"], MeanValue(lambda text: 0.0)) == german.weights
