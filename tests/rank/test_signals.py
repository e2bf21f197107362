"""The ranker's signals against their definitions, on seeded random collections."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import clir
from clir.arrays import offsets_of
from clir.rank.neighbours import READ_TERMS, similarities
from clir.rank.signals import candidate_signals
from clir.retrieval import Retriever

WORDS = "liver skin heart lung bone blood nerve kidney".split()  # noqa: SIM905


@pytest.fixture(scope="module", params=range(3))
def collection(request, tmp_path_factory):
    draw, folder = random.Random(request.param), tmp_path_factory.mktemp("index")

    def words(most):
        return " ".join(draw.choices([*WORDS, *["filler"] * 20], k=draw.randint(0, most)))

    clir.build_index({f"d{n}": {"title": words(4), "text": words(60)} for n in range(40)}, folder)
    return clir.Index.open(folder, k1=1.3, b=0.6)


def signals_of(index, text):
    searcher = clir.Searcher(index, strategy="default")
    context = searcher.context(text)
    query, keys = searcher.strategy.query(context), np.arange(index.document_count, dtype=np.int32)
    return context, query, candidate_signals(context, query, keys)


def documents(index):
    return list(map(index.document, index.document_ids(np.arange(index.document_count))))


def test_the_stored_order_of_terms_is_that_of_the_text(collection):
    keys = np.array([5, 0, 39, 5], np.int32)
    stored, analysed = collection.term_sequences(keys), Retriever.term_sequences(collection, keys)
    assert all(map(np.array_equal, stored, analysed))


def test_scores_are_the_engines(collection):
    _, query, signals = signals_of(collection, "liver bone bone")
    for name, each in ("score:plain", query.before_feedback), ("feedback:score", query):
        keys, scores = collection.search([each], 40)[0]
        assert signals[f"{name}/best"][keys] == pytest.approx(scores / scores[0], rel=1e-5)


def test_coverage_titles_phrases_and_windows(collection):
    context, _, signals = signals_of(collection, "liver bone")
    weight = dict(zip(["liver", "bone"], context.concepts.importance, strict=True))
    for row, (_, title, text) in enumerate(documents(collection)):
        fields = title.split(), text.split()
        words = [*fields[0], *fields[1]]
        phrases = sum(Counter(pairwise(field))["liver", "bone"] for field in fields)
        windows = [set(words[start : start + 6]) for start in range(len(words) + 1)]
        expected = {
            "coverage:all": sum(weight.get(word, 0) for word in set(words)),
            "title:recall": sum(weight.get(word, 0) for word in set(fields[0])),
            "nearness:phrases": phrases / (phrases + 1),
            "nearness:narrow": max(sum(weight.get(w, 0) for w in each) for each in windows),
        }
        assert {name: signals[name][row] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_similarities_are_cosines_of_the_beginnings(seed):
    random = np.random.default_rng(seed)
    texts = [random.integers(50, size=size) for size in (0, 1, 7, 90, 2 * READ_TERMS)]
    weights = random.random(50)
    counts = np.array([np.bincount(text[:READ_TERMS], minlength=50) for text in texts])
    expected = cosine_similarity(np.sqrt(counts) * weights) * (1 - np.eye(len(texts)))
    terms = np.concatenate(texts).astype(np.int32)
    found = similarities(offsets_of([*map(len, texts)]), terms, weights)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "text", ["liver", "filler unheard", "liver NOT skin", " ".join(WORDS * 150)]
)
def test_every_signal_is_finite_and_pages_agree(collection, text):
    assert np.isfinite(list(signals_of(collection, text)[2].values())).all()
    searcher = clir.Searcher(collection, strategy="default")
    hits = searcher.search(text, 1000).hits
    assert hits[:3] == searcher.search(text, 3).hits and hits[-1].score > 0


def test_an_engine_without_text_gives_coverage_but_no_nearness(collection, monkeypatch):
    ordered = signals_of(collection, "liver bone")[2]
    sequences = collection.term_sequences(np.arange(40, dtype=np.int32))._replace(ordered=False)
    monkeypatch.setattr(clir.Index, "term_sequences", lambda _, keys: sequences)
    context = clir.Searcher(collection, strategy="first-best").context("liver bone")
    signals = candidate_signals(context, context.queries[0], np.arange(40, dtype=np.int32))
    assert signals["coverage:all"] == pytest.approx(ordered["coverage:all"])
    assert not any(signals[name].any() for name in signals if name.startswith("nearness"))
