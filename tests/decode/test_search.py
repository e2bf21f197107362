import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from clir import limits
from clir.errors import InputError
from clir.text.analyzer import Analyzer
from clir.translate.decode import decoder
from tests.decode.toy import SOURCE, plain_toy, random_toy

SHAPES = [(1, 1, 6), (1, 1, 0), (1, 2, 2), (2, 1, 3), (2, 2, -1), (1, 1, 1)]


def texts(translation):
    return [hypothesis.text for hypothesis in translation.hypotheses]


def bag(text):
    return frozenset(Counter(Analyzer().terms(text)).items())


def sentence(seed):
    return random.Random(seed).choices([*SOURCE, *SOURCE, "zz"], k=1 + seed % 4)


@pytest.mark.parametrize("seed", range(24))
def test_a_wide_beam_finds_the_n_best_of_all_derivations(tmp_path, seed):
    toy, tokens = random_toy(seed, *SHAPES[seed // 4]), sentence(seed)
    best = toy.best_scores(tokens)
    found = replace(toy.open(tmp_path), beam=10_000).translate_tokens(tokens, 30).hypotheses
    assert [h.score for h in found] == pytest.approx(sorted(best.values())[::-1][:30], abs=1e-4)
    assert [h.score for h in found] == pytest.approx([best[h.text] for h in found], abs=1e-4)
    assert len({h.text for h in found}) == len(found)


@pytest.mark.parametrize("seed", range(12))
def test_a_wide_beam_finds_the_best_of_each_bag_of_terms(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(decoder, "VARIANTS", 100)
    toy, tokens = random_toy(seed, *SHAPES[seed // 4]), sentence(seed)
    best = {bag(t): s for t, s in sorted(toy.best_scores(tokens).items(), key=lambda i: i[1])}
    translator = replace(toy.open(tmp_path), beam=10_000, distinct="terms")
    found = translator.translate_tokens(tokens, 20).hypotheses
    assert [h.score for h in found] == pytest.approx(sorted(best.values())[::-1][:20], abs=1e-4)
    assert len({bag(h.text) for h in found}) == len(found)


@pytest.mark.parametrize("seed", range(12))
def test_features_and_alignment_explain_every_hypothesis(tmp_path, seed):
    toy = random_toy(seed, *SHAPES[seed % 6])
    translator = replace(toy.open(tmp_path), beam=1 + 5 * seed)
    tokens = random.Random(seed).choices([*SOURCE, "zz"], k=90)
    weights = np.concatenate(list(translator.weights.values()))
    for hypothesis in translator.translate_tokens(tokens, 5).hypotheses:
        assert hypothesis.feature_values @ weights == pytest.approx(hypothesis.score)
        words, rows = hypothesis.text.split(), hypothesis.alignment.tolist()
        assert sorted(i for a, b, _, _ in rows for i in range(a, b + 1)) == list(range(90))
        assert [i for _, _, c, d in rows for i in range(c, d + 1)] == list(range(len(words)))
        for a, b, c, d in rows:
            pair = " ".join(tokens[a : b + 1]), " ".join(words[c : d + 1])
            assert pair == ("zz", "zz") or any(pair in table for table in toy.tables)
        jumps = np.abs(hypothesis.alignment[1:, 0] - hypothesis.alignment[:-1, 1] - 1)
        assert toy.limit < 0 or jumps.max() <= toy.limit


def test_variants_do_not_crowd_out_other_words(tmp_path):
    variants = [
        f"{a} {b} pain"
        for a in ("the", "of", "in", "to", "on")
        for b in ["the", "of", "in", "to", "on"]
    ]
    pairs = [("schmerz", text, 0.9) for text in variants] + [("schmerz", "ache", 1e-4)]
    translator = plain_toy(pairs).open(tmp_path)
    assert "ache" not in texts(translator.translate("schmerz", 100))
    assert texts(replace(translator, distinct="terms").translate("schmerz", 20))[1:] == ["ache"]


def test_operators_stay_in_place_and_stop_reordering(german):
    assert texts(german.translate("schmerz rücken")) == ["back pain"]
    translation = german.translate("schmerz AND rücken OR NOT schmerz rücken", 200)
    assert translation.source == ("schmerz", "AND", "rücken", "OR", "NOT", "schmerz", "rücken")
    assert texts(translation)[0] == "pain AND back OR NOT back pain"
    assert translation.untranslated == ()
    for text in texts(translation):
        first, rest = text.split(" AND ")
        assert first in ("pain", "pains", "the pain", "ache")
        assert rest.split(" OR NOT ")[0] in ("back", "spine")


def test_each_side_of_an_operator_scores_as_it_does_alone(german):
    whole, *sides = (german.translate(t) for t in ("rücken AND schmerz", "rücken", "schmerz"))
    assert whole.hypotheses[0].features["LM0"] == pytest.approx(
        sum(side.hypotheses[0].features["LM0"] for side in sides)
    )


def test_operators_in_a_text_of_capitals_are_words(german):
    assert texts(german.translate("HIV AND AIDS")) == ["HIV and AIDS"]


@pytest.mark.parametrize("text", ["", "  \t"])
def test_empty_input_gives_one_empty_hypothesis(german, text):
    (hypothesis,) = german.translate(text, 20).hypotheses
    assert (hypothesis.text, set(hypothesis.features.values())) == ("", {0})


def test_unknown_words_are_copied_and_reported(german):
    translation = german.translate("rücken xyz <s>")
    assert texts(translation) == ["back xyz <s>"]
    assert translation.untranslated == ("xyz", "<s>")
    assert translation.hypotheses[0].features["UnknownWordPenalty0"] == -200


@pytest.mark.parametrize("distinct", ["surface", "terms"])
def test_the_longest_query_with_tied_options(tmp_path, distinct):
    translator = plain_toy([("k", word, 0.5) for word in ("x", "y", "z")]).open(tmp_path)
    query = "k " * (limits.QUERY_CHARACTERS // 2)
    found = texts(replace(translator, distinct=distinct).translate(query, 5))
    assert len(set(found)) == 5
    assert {len(text.split()) for text in found} == {limits.QUERY_CHARACTERS // 2}


def test_limits(german):
    with pytest.raises(InputError, match="the limit is"):
        german.translate("x" * (limits.QUERY_CHARACTERS + 1))
    for n in (0, limits.NBEST + 1):
        with pytest.raises(InputError, match="n-best size"):
            german.translate("schmerz", n)
    assert len(texts(german.translate("schmerz " * 8, limits.NBEST))) == limits.NBEST


def test_threads_share_a_translator(tmp_path):
    translator = random_toy(1).open(tmp_path)
    queries = [" ".join(random.Random(seed).choices(SOURCE, k=8)) for seed in range(60)]

    def translate(query):
        return [hypothesis[:2] for hypothesis in translator.translate(query, 10).hypotheses]

    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(translate, queries)) == list(map(translate, queries))
