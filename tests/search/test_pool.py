import numpy as np
import pytest

from clir.rerank.pool import pool_rankings
from clir.retrieval import Ranking


@pytest.mark.parametrize("names", [np.arange(9, dtype=np.int32), np.array([*"abcdefghi"], object)])
def test_a_pool_holds_each_document_once_whatever_an_engine_uses_for_keys(names):
    draw = np.random.default_rng(0)
    for _ in range(30):
        sizes = draw.integers(0, 4, 3)
        rankings = [Ranking(draw.permutation(names)[:n], 1 + draw.random(n, "f4")) for n in sizes]
        pool = pool_rankings(rankings)
        assert list(pool.keys) == sorted({key for ranking in rankings for key in ranking.keys})
        for ranking, scores in zip(rankings, pool.scores, strict=True):
            held = {key: score for key, score in zip(pool.keys, scores, strict=True) if score}
            assert held == dict(zip(*ranking, strict=True))
