import numpy as np
import pytest

from clir.rerank.top_documents import top_documents
from clir.retrieval import Ranking


@pytest.mark.parametrize("names", [np.arange(9, dtype=np.int32), np.array([*"abcdefghi"], object)])
def test_each_document_is_held_once_whatever_an_engine_uses_for_keys(names):
    draw = np.random.default_rng(0)
    for _ in range(30):
        sizes = draw.integers(0, 4, 3)
        rankings = [Ranking(draw.permutation(names)[:n], 1 + draw.random(n, "f4")) for n in sizes]
        top = top_documents(rankings)
        assert list(top.keys) == sorted({key for ranking in rankings for key in ranking.keys})
        for ranking, scores in zip(rankings, top.scores, strict=True):
            held = {key: score for key, score in zip(top.keys, scores, strict=True) if score}
            assert held == dict(zip(*ranking, strict=True))
