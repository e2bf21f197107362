from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from clir.evaluate.compare import average_by_topic, compare, holm


def scores(values):
    return {str(topic): value for topic, value in enumerate(values)}


def exact_p(changes):
    """The signed-rank test by its definition: every assignment of signs is equally likely."""
    sizes = sorted(abs(change) for change in changes)
    ranks = [sizes.index(abs(c)) + (sizes.count(abs(c)) + 1) / 2 for c in changes]
    seen = abs(sum(rank if c > 0 else -rank for rank, c in zip(ranks, changes, strict=True)))
    sums = [
        abs(sum(sign * rank for sign, rank in zip(signs, ranks, strict=True)))
        for signs in product([1, -1], repeat=len(ranks))
    ]
    return sum(total >= seen for total in sums) / len(sums)


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10)), min_size=1, max_size=8))
def test_tenths_are_tested_like_the_whole_numbers_they_stand_for(pairs):
    found = compare(scores(a / 10 for a, _ in pairs), scores(b / 10 for _, b in pairs))
    assert found.wins == sum(a > b for a, b in pairs)
    assert found.ties == sum(a == b for a, b in pairs)
    assert found.losses == sum(a < b for a, b in pairs)
    assert found.p == pytest.approx(exact_p([a - b for a, b in pairs if a != b]))


def test_a_topic_counts_once_however_many_languages_it_has():
    system, baseline = scores([0.3, 0.5, 0.4, 0.1]), scores([0.1, 0.2, 0.3, 0.1])
    joint = compare(average_by_topic([system] * 3), average_by_topic([baseline] * 3))
    assert joint == compare(system, baseline)
    assert joint[:4] == (3, 1, 0, 0.25)


def test_languages_that_cancel_out_tie():
    system = average_by_topic([scores([0.1]), scores([0.2]), scores([0.3])])
    assert compare(system, scores([0.2]))[:4] == (0, 1, 0, 1.0)


@pytest.mark.parametrize("seed", range(3))
def test_the_t_test_and_its_interval_are_scipys(seed):
    ours, theirs = np.random.default_rng(seed).random((2, 30))
    found, expected = compare(scores(ours), scores(theirs), "t"), stats.ttest_rel(ours, theirs)
    assert (found.p, found.low, found.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=8))
def test_the_randomisation_test_counts_every_choice_of_signs(tenths):
    sums = [abs(np.dot(signs, tenths)) for signs in product([1, -1], repeat=len(tenths))]
    found = compare(scores(t / 10 for t in tenths), scores([0] * len(tenths)), "randomisation")
    assert found.p == pytest.approx(np.mean(np.array(sums) >= abs(sum(tenths))))


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def test_the_command_adds_the_column_p(clir, tmp_path):
    (tmp_path / "qrels").write_text("".join(f"{topic} 0 a 1\n" for topic in range(6)))
    for name in "ab":
        (tmp_path / name).write_text("".join(f"{t} Q0 {name} 1 1 x\n" for t in range(6)))
    for runs in (["a"], ["b", "a"], ["./b", "a"]):
        printed = clir("evaluate", "qrels", *runs, "--baseline", "b", cwd=tmp_path).stdout
        header, _, row = map(str.split, printed.splitlines())
        assert dict(zip(header, row, strict=True))["p"] == f"{2 / 2**6:.4f}"
