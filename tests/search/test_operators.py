from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir import Searcher
from clir.learn.regressors import fit_linear
from clir.rerank.features import Resources, rsv
from clir.rerank.learners import HypothesisModel, Linear
from clir.rerank.reranker import Reranker
from clir.search.strategies import STRATEGIES
from clir.translation import Hypothesis, Translation

WORDS = ("liver", "skin", "heart", "lung")
SUBSETS = {"+".join(s): set(s) for n in (1, 2, 3, 4) for s in combinations(WORDS, n)}


@pytest.fixture(scope="module")
def organs(index_of):
    return index_of({id: id.replace("+", " ") for id in SUBSETS})


def found(searcher, query):
    return {hit.id for hit in searcher.search(query, 100).hits}


@given(
    st.sampled_from(WORDS),
    st.lists(st.tuples(st.sampled_from(["AND", "OR", "AND NOT", "NOT"]), st.sampled_from(WORDS))),
    st.sampled_from(["first-best", "merge", "structured", "default"]),
)
def test_operators_bind_as_pythons_do(organs, first, rest, strategy):
    query = " ".join([first, *(f"{operator} {word}" for operator, word in rest or [("OR", first)])])
    expression = query.replace("AND NOT", "NOT").replace("NOT", "and not").lower()
    expected = {
        id for id, words in SUBSETS.items() if eval(expression, {w: w in words for w in WORDS})
    }
    assert found(Searcher(organs, strategy=strategy), query) == expected


def test_a_run_of_words_is_one_operand(organs):
    searcher = Searcher(organs)
    assert found(searcher, "liver skin AND heart") == {"liver+skin+heart", "liver+skin+heart+lung"}
    assert found(searcher, "lung NOT liver skin") == {
        id for id, words in SUBSETS.items() if "lung" in words and not {"liver", "skin"} <= words
    }


def test_capitals_and_lower_case_are_words(organs):
    searcher = Searcher(organs)
    assert found(searcher, "LIVER AND SKIN") == found(searcher, "liver skin")
    assert found(searcher, "liver not skin") == found(searcher, "liver skin")


@pytest.mark.parametrize("query", ["AND liver", "liver AND", "liver AND the", "liver OR NOT"])
def test_an_operator_without_an_operand_is_dropped(organs, query):
    assert found(Searcher(organs), query) == found(Searcher(organs), "liver")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_operators_survive_translation(demo, strategy):
    searcher = Searcher.open(demo.index, demo.translator("de"), demo.reranker, strategy)
    english = Searcher(searcher.retriever)
    both, only = found(english, "blood AND diabetes"), found(english, "blood NOT diabetes")
    assert both and only
    assert found(searcher, "Blut AND Diabetes") == both
    assert found(searcher, "Blut NOT Diabetes") == only


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_reranker_cannot_weaken_a_filter(organs, strategy):
    hypotheses = (Hypothesis("liver NOT skin", 0.0), Hypothesis("liver NOT hide", -1.0))
    translator = SimpleNamespace(
        target_language="en", translate=lambda text, n: Translation(tuple(text.split()), hypotheses)
    )
    most_hits = fit_linear(["rsv:hits"], np.array([[0.0], [10.0]]), np.array([0.0, 1.0]))
    model = HypothesisModel(Linear(), most_hits.features, most_hits.arrays)
    searcher = Searcher(
        organs, translator, Reranker("en", {"rsv": rsv}, model, most_hits, {}, Resources())
    )
    searcher = replace(searcher, strategy=strategy)
    rewrite = searcher.rewrite("Leber NOT Haut")
    assert rewrite.context.prediction.best == 1
    assert rewrite.translation == rewrite.reranked == "liver NOT skin"
    assert found(searcher, "Leber NOT Haut") == found(Searcher(organs), "liver NOT skin")
