import json

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from clir.learn import lambdarank
from clir.learn.lambdarank import CandidateList, fit_network, refit_network
from clir.learn.network import Network
from clir.rank.model import SHIPPED, shipped_model


def lists(count, rule, seed=0):
    random = np.random.default_rng(seed)
    samples = random.normal(size=(count, 30, 3)).astype(np.float32)
    return [CandidateList(each, np.float32(rule(*each.T)), 1.0) for each in samples]


def precision(network, rule):
    tests = lists(50, rule, seed=1)
    best = [network.predict(dict(zip("abc", t.samples.T, strict=True))).argmax() for t in tests]
    return np.mean([each.gains[place] for each, place in zip(tests, best, strict=True)])


def test_the_slopes_are_those_of_the_loss():
    (topic,), random = lists(1, lambda a, b, c: (a > 0) + (b > 1) * 1), np.random.default_rng(2)
    shapes = (3, 4), (4,), (4,)
    flat = random.normal(size=20)

    def unpacked(flat):
        return [part.reshape(s) for part, s in zip(np.split(flat, [12, 16]), shapes, strict=True)]

    def scores(flat):
        hidden, bias, output = unpacked(flat)
        return np.maximum(topic.samples @ hidden + bias, 0) @ output

    ranks = np.argsort(np.argsort(-scores(flat)))
    discounts = 1 / np.log2(ranks + 2)
    swaps = np.maximum(np.subtract.outer(topic.gains, topic.gains), 0)
    swaps *= abs(np.subtract.outer(discounts, discounts))
    swaps *= np.minimum.outer(ranks, ranks) < lambdarank.CUTOFF

    def loss(flat):
        return (swaps * np.logaddexp(0, -np.subtract.outer(scores(flat), scores(flat)))).sum()

    found = lambdarank._slopes(unpacked(flat), topic.samples, [topic])
    expected = approx_fprime(flat, loss, 1e-6)
    assert np.concatenate([each.ravel() for each in found]) == pytest.approx(expected, abs=1e-2)


def test_a_network_learns_an_interaction_and_survives_json():
    def both(a, b, c):
        return a * b > 0.8

    network = fit_network("abc", lists(400, both))
    assert precision(Network.from_json(json.loads(json.dumps(network.as_json()))), both) > 0.9


def test_refitting_moves_further_with_more_topics():
    def first(a, b, c):
        return a > 1

    def third(a, b, c):
        return c > 1

    start = fit_network("abc", lists(200, first))
    few, many = (refit_network(start, lists(count, third)) for count in (5, 2000))
    assert precision(few, first) > 0.9 and precision(many, third) > 0.9


def test_the_shipped_model_is_numbers_for_every_kind_of_search():
    assert set(shipped_model().networks) == {
        f"terms{feedback}{dense}" for feedback in ("", "+feedback") for dense in ("", "+dense")
    } | {"terms+cross", "terms+dense+cross"}
    stored = json.loads(SHIPPED.read_text())
    assert {type(digest) for digest in stored.pop("seen")} == {int}
    for network in stored.values():
        assert all(":" in name for name in network.pop("signals"))
        assert all(np.isfinite(np.array(values, float)).all() for values in network.values())
