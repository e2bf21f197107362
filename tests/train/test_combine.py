import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import minimize_scalar

from clir.errors import InputError
from clir.translate.align.symmetrize import Alignment
from clir.translate.combine import fit_weights, interpolate, prune
from clir.translate.corpus import Corpus
from clir.translate.phrases import PhraseSettings, extract_table
from tests.train.aligned import aligned_corpora, arrays_of, rows_of


def dictionary(*targets):
    return arrays_of([([1], [word], [(0, 0)]) for word in targets])


def table_of(*targets):
    return extract_table(*dictionary(*targets), PhraseSettings(smooth=False))


@given(aligned_corpora, aligned_corpora)
def test_interpolation_is_the_weighted_sum(first, second):
    tables = [extract_table(*arrays_of(pairs)) for pairs in (first, second)]
    weights = np.array([[1, 2, 3, 4], [4, 3, 2, 1]])
    mixed, parts = rows_of(interpolate(tables, weights)), list(map(rows_of, tables))
    assert mixed.keys() == parts[0].keys() | parts[1].keys()
    for pair, scores in mixed.items():
        own = np.array([part.get(pair, np.zeros(10)) for part in parts])
        assert scores[:4] == pytest.approx((weights / 5 * own[:, :4]).sum(axis=0), rel=1e-4)
        assert any(np.array_equal(scores[4:], row[4:]) for row in own)


@given(aligned_corpora, aligned_corpora)
def test_joined_corpora_give_the_table_of_the_concatenated_text(first, second):
    corpora, alignments = zip(arrays_of(first), arrays_of(second), strict=True)
    joined = extract_table(Corpus.join(list(corpora)), Alignment.join(list(alignments)))
    assert all(map(np.array_equal, joined, extract_table(*arrays_of(first + second))))


def test_fitted_weights_minimise_perplexity():
    tables = [table_of(1, 1, 1, 2), table_of(2, 3)]
    weights = fit_weights(tables, *dictionary(*[1] * 6, *[2] * 3, 3, 4))

    def loss(w):  # word 4 is in no table; each table is credited with one more pair
        probabilities = [0.75 * w, 0.25 * w + 0.5 * (1 - w), 0.5 * (1 - w), w, 1 - w]
        return -np.log(probabilities) @ [6, 3, 1, 1, 1]

    best = minimize_scalar(loss, bounds=(0.01, 0.99)).x
    assert weights[:, 2] == pytest.approx([best, 1 - best], abs=1e-3)


def test_a_development_set_with_no_known_pair_gives_equal_weights():
    assert (fit_weights([table_of(1), table_of(2)], *dictionary(3)) == 0.5).all()


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({}, {1, 2, 3}),
        ({"options": 2}, {1, 2}),
        ({"threshold": 0.3}, {1, 2}),
        ({"threshold": 1}, {1}),
    ],
)
def test_pruning(settings, kept):
    assert {e for _, (e,) in rows_of(prune(table_of(1, 1, 1, 2, 2, 3), **settings))} == kept


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, float("nan")]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="positive weight for each of 2"):
        interpolate([table_of(1), table_of(2)], weights)
