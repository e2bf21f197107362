import lightgbm
import numpy as np
import pytest
from scipy import sparse

from clir.formats.thesaurus import Term
from clir.learn.regressors import from_lightgbm
from clir.rerank.learners import LEARNERS, Linear
from clir.rerank.thesaurus import Thesaurus
from clir.rerank.training import Example, fit_hypotheses
from clir.rerank.validation import cross_validate
from clir.retrieval import TermVectors
from clir.search.strategies.query_parts import QueryParts
from clir.search.strategies.term_weights import DOCUMENTS, TrainingTopic, fit_term_weights
from clir.terms.vectors import document_lengths, term_frequencies
from clir.text.analyzer import Analyzer


def test_trees_predict_what_lightgbm_does():
    random = np.random.default_rng(0)
    samples = random.normal(size=(600, 4)).round(1)
    data = lightgbm.Dataset(samples, samples[:, 0] * samples[:, 1] + samples[:, 2])
    booster = lightgbm.train({"verbosity": -1, "num_iterations": 20, "num_threads": 1}, data)
    ours = from_lightgbm("abcd", booster.dump_model())
    columns = dict(zip("abcd", samples.T, strict=True))
    assert ours.predict(ours.samples(columns)) == pytest.approx(booster.predict(samples))


def examples(count=60, languages=("de", "fr")):
    """`signal` gives the differences within a topic; each topic has a level of its own."""
    random = np.random.default_rng(1)
    for need in range(count):
        for language in languages:
            signal, noise = random.random((2, 8))
            precision = 0.3 * signal + 0.5 * random.random()
            yield Example(str(need), language, {"signal": signal, "noise": noise}, precision)


def test_the_thesis_model_is_least_squares_on_the_distance_from_the_oracle():
    given = list(examples())
    rows = np.vstack([np.c_[e.features["signal"], e.features["noise"], np.ones(8)] for e in given])
    targets = np.concatenate([e.precision - max(e.precision) for e in given])
    assert fit_hypotheses(given, Linear()).arrays["coefficients"] == pytest.approx(
        np.linalg.lstsq(rows, targets)[0]
    )


@pytest.mark.parametrize("name", LEARNERS)
def test_held_out_choices_come_near_the_oracle(name):
    given = list(examples())
    chosen = cross_validate(given, LEARNERS[name])
    assert chosen.mean() > np.mean([e.precision.max() for e in given]) - 0.01


def test_a_need_is_held_out_in_all_its_languages():
    given, trained_on = list(examples()), []

    class Watched(Linear):
        def fit(self, features, labels):
            subset = [e for e in given if any((e.precision == each).all() for each in labels)]
            trained_on.append([(e.need, e.language) for e in subset])
            return super().fit(features, labels)

    cross_validate(given, Watched())
    assert len(trained_on) == 5
    for seen in trained_on:
        assert len(seen) < len(given)
        assert {n for n, code in seen if code == "de"} == {n for n, code in seen if code == "fr"}


def test_term_model_raises_the_term_that_finds_relevant_documents():
    random = np.random.default_rng(2)
    topics = []
    for _ in range(80):
        useful = random.permutation(3) == 0
        scores = random.random((DOCUMENTS, 3)).astype(np.float32)
        parts = QueryParts(
            [], list("abc"), None, None, np.ones(3), lambda u=useful: {"useful": u}, 1
        )
        relevant = (scores[:, useful][:, 0] > 0.8).astype(np.float32)
        topics.append(TrainingTopic(parts, sparse.csr_array(scores), relevant))
    weights = parts.weights(fit_term_weights(topics))
    assert weights[useful][0] > 2 * weights[~useful].max()


@pytest.mark.parametrize("seed", range(5))
def test_term_frequencies_equal_a_dense_matrix(seed):
    random = np.random.default_rng(seed)
    dense = random.poisson(0.05, (12, 5000)).astype(np.int32)
    dense[3] = 0
    rows = sparse.csr_array(dense)
    vectors = TermVectors(rows.indptr.astype(np.int64), rows.indices, rows.data)
    numbers = np.append(random.integers(5000, size=1500), -1).astype(np.int32)
    assert np.array_equal(term_frequencies(vectors, numbers), dense[:, numbers] * (numbers >= 0))
    assert np.array_equal(document_lengths(vectors), dense.sum(axis=1))


def test_thesaurus_finds_inverted_names_and_skips_other_languages():
    analyzer = Analyzer()
    names = [("C1", "en", "Cancer, Breast"), ("C1", "en", "Breast Neoplasms"), ("C2", "de", "Diet")]
    thesaurus = Thesaurus.build([Term(*name) for name in names], analyzer)
    found = thesaurus.find([analyzer.terms("diet and breast cancers"), []])
    assert np.argwhere(found >= 0).tolist() == [[0, 1, 1]]
    assert thesaurus.synonyms(found.max()) == {"breast": 1, "cancer": 0.5, "neoplasm": 0.5}
