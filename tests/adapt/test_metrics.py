import re
from collections import Counter
from itertools import zip_longest

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.evaluate.translation import Bleu, Cder, Per
from clir.evaluate.translation_scores import score_translations

texts = st.lists(st.sampled_from("abcd"), max_size=9).map(" ".join)
several = st.lists(texts, min_size=1, max_size=4)


def score(metric, references, hypothesis):
    objective = metric([references])
    return objective.score(objective.statistics(0, [hypothesis]))[0]


@pytest.mark.parametrize(
    ("hypothesis", "per", "cder"),
    [("c d a b", 1, 0.25), ("a b c d x y", 0.5, 0.75), ("a b", 0.5, 0.5), ("", 0, 0)],
)
def test_worked_examples(hypothesis, per, cder):
    assert score(Per, ["a b c d"], hypothesis) == per
    assert score(Cder, ["a b c d"], hypothesis) == cder


@pytest.mark.parametrize("metric", [Per, Cder, Bleu])
def test_the_closest_reference_counts_and_is_tokenised(metric):
    references = ["cancer of the skin", "Skin-Cancer and (UV)"]
    assert score(metric, references, "skin cancer AND ( uv )") == pytest.approx(1)


@given(texts, several)
def test_per_matches_are_the_multiset_intersection(reference, hypotheses):
    expected = [(Counter(h.split()) & Counter(reference.split())).total() for h in hypotheses]
    assert Per([[reference]]).statistics(0, hypotheses)[:, 0].tolist() == expected


@given(several, several)
def test_tuning_bleu_equals_sacrebleu(references, hypotheses):
    metric = Bleu([references])
    statistics = metric.statistics(0, hypotheses)
    for hypothesis, row, ours in zip(hypotheses, statistics, metric.score(statistics), strict=True):
        theirs = sacrebleu.corpus_bleu([hypothesis], [[r] for r in references], tokenize="none")
        assert row.tolist() == [*theirs.counts, *theirs.totals, theirs.ref_len]
        if theirs.score:
            assert 100 * ours == pytest.approx(theirs.score)


def noisy_systems():
    random = np.random.default_rng(0)
    words = random.choice(["Pain", "fever", "of", "the", "skin", "acute", "in", "liver"], (60, 9))
    spoil = lambda rate: [  # noqa: E731
        " ".join(row) + "." for row in np.where(random.random(words.shape) < rate, "x", words)
    ]
    return spoil(0), {"base": spoil(0.4), "like": spoil(0.4), "better": spoil(0.1)}


def test_scores_equal_sacrebleu_and_the_paired_test_tells_systems_apart():
    references, systems = noisy_systems()
    scores = score_translations(systems | {"same": systems["base"]}, [[r] for r in references])
    oracles = {"BLEU": "corpus_bleu", "chrF": "corpus_chrf", "TER": "corpus_ter"}
    for metric, oracle in oracles.items():
        expected = getattr(sacrebleu, oracle)(systems["base"], [references]).score
        assert scores["base"][metric].value == pytest.approx(expected)
    for metric, base in scores["base"].items():
        assert base.low < base.value < base.high
        assert scores["better"][metric].p < 0.01 < scores["like"][metric].p
        assert (base.p, scores["same"][metric].p) == (None, 1)


sentences = st.text("abB .é", max_size=14)


@given(st.lists(st.tuples(sentences, st.lists(sentences, min_size=1, max_size=3)), min_size=1))
def test_scores_and_signatures_are_those_of_sacrebleu_for_any_references(rows):
    hypotheses, references = zip(*rows, strict=True)
    oracles = {"BLEU": sacrebleu.BLEU(), "chrF": sacrebleu.CHRF(), "TER": sacrebleu.TER()}
    scores = score_translations({"a": hypotheses}, references, [*oracles])["a"]
    for metric, oracle in oracles.items():
        expected = oracle.corpus_score(hypotheses, [*zip_longest(*references)]).score
        assert scores[metric].value == pytest.approx(expected, rel=1e-12)
        assert scores[metric].signature == str(oracle.get_signature())


def test_the_interval_is_as_wide_as_that_of_sacrebleu():
    references, systems = noisy_systems()
    ours = score_translations(systems, [[r] for r in references], ["bleu"])["base"]["BLEU"]
    theirs = sacrebleu.BLEU().corpus_score(systems["base"], [references], n_bootstrap=1000)
    half_width = float(re.search(r"± ([\d.]+)", theirs.format(width=6))[1])
    assert (ours.high - ours.low) / 2 == pytest.approx(half_width, rel=0.15)


def test_sentences_may_differ_in_their_number_of_references():
    scores = score_translations({"a": ["a b c d", "e"]}, [["x y", "a b c d"], ["e"]])["a"]
    assert [round(s.value) for s in scores.values()] == [100, 100, 0, 100, 100]


def test_unequal_lengths_give_both_counts():
    with pytest.raises(InputError, match="out: 2 translations for 1 references"):
        score_translations({"out": ["a", "b"]}, [["a"]])
