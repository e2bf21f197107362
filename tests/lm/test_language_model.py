import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.translate.lm.automaton import to_automaton, to_levels
from clir.translate.lm.estimate import discounts, estimate, kneser_ney
from clir.translate.lm.interpolate import fit_mixture, interpolate
from clir.translate.lm.model import EMPTY, END, UNKNOWN, advance, from_arrays, to_arrays
from clir.translate.lm.score import known_words, sentence_scores, word_scores
from tests.lm.texts import flat, zipf_sentences

corpora = st.lists(st.lists(st.integers(0, 5), max_size=8), min_size=1, max_size=12)


def textbook(sentences, order):
    """Modified Kneser-Ney over dictionaries, straight from Chen and Goodman."""
    raw = Counter()
    for sentence in sentences:
        words = ("<s>", *sentence, "</s>")
        for n in range(1, order + 1):
            raw.update(words[i : i + n] for i in range(len(words) - n + 1))
    del raw[("<s>",)]
    before = Counter(gram[1:] for gram in raw)
    following, having = defaultdict(dict), Counter()
    for gram, count in raw.items():
        count = count if len(gram) == order or gram[0] == "<s>" else before[gram]
        following[gram[:-1]][gram[-1]] = count
        having[len(gram), count] += 1

    def discount(n, count):
        k, y = min(count, 3), having[n, 1] / (having[n, 1] + 2 * having[n, 2])
        return k and k - (k + 1) * y * having[n, k + 1] / having[n, k]

    def probability(history, word):
        lower = probability(history[1:], word) if history else 1 / (len(following[()]) + 1)
        counts, n = following.get(history), len(history) + 1
        if not counts:
            return lower
        freed = sum(discount(n, count) for count in counts.values())
        count = counts.get(word, 0)
        return (count - discount(n, count) + freed * lower) / sum(counts.values())

    return probability


def test_scores_equal_the_textbook_formula():
    sentences = zipf_sentences(1, 1500, 3000)
    model, probability = estimate(*flat(sentences), 3000, order=3), textbook(sentences, 3)
    held_out = sentences[:10] + zipf_sentences(2, 20, 3000)
    expected = []
    for sentence in held_out:
        words = ("<s>", *sentence, "</s>")
        steps = range(1, len(words))
        expected.append(sum(math.log(probability(words[:i][-2:], words[i])) for i in steps))
    assert sentence_scores(model, *flat(held_out)) == pytest.approx(expected, abs=1e-4)


@given(corpora, st.integers(1, 6), st.booleans())
def test_every_state_sums_to_one(sentences, order, whole):
    model = estimate(*flat(sentences), 8, order, whole_vocabulary=whole)
    words = range(8) if whole else {word for sentence in sentences for word in sentence}
    for state in range(len(model.states)):
        total = sum(math.exp(advance(model, state, w)[0]) for w in [*words, END, UNKNOWN])
        assert total == pytest.approx(1, abs=1e-5)


@given(corpora, st.integers(1, 6))
def test_the_automaton_gives_back_its_ngrams(sentences, order):
    model = estimate(*flat(sentences), 8, order)
    again = to_automaton(to_levels(model))
    text = flat(sentences + [sentence[::-1] for sentence in sentences])
    assert np.array_equal(sentence_scores(again, *text), sentence_scores(model, *text))


def test_a_tiny_corpus_gets_fixed_discounts():
    assert discounts(np.array([1, 1, 2])).tolist() == [0, 0.5, 1, 1.5]


def test_unseen_words_and_ids_past_the_vocabulary_are_unknown():
    model = from_arrays(to_arrays(estimate(*flat([[0, 1], [0, 3]]), 4), "lm"), "lm")
    unknown = advance(model, model.start, UNKNOWN)
    assert unknown[1] == EMPTY
    assert advance(model, model.start, 2) == advance(model, model.start, 99) == unknown
    assert known_words(model, np.array([-1, 0, 2, 3, 99])).tolist() == [0, 1, 0, 1, 0]


def test_histories_that_cannot_matter_share_a_state():
    model = estimate(*flat([[0, 2, 3], [1, 2, 3]]), 4)
    after = [advance(model, advance(model, EMPTY, first)[1], 2)[1] for first in (0, 3, UNKNOWN)]
    assert after[0] != after[1] == after[2]


@given(corpora, corpora, st.integers(1, 5))
def test_a_mixture_is_exact_on_listed_ngrams_and_sums_to_one(one, other, order):
    parts = [kneser_ney(*flat(text), 8, order, whole_vocabulary=True) for text in (one, other)]
    mixed, text = interpolate(parts, [0.25, 0.75]), flat(one + other)
    first, second = (np.exp(word_scores(to_automaton(part), *text)) for part in parts)
    expected = pytest.approx(0.25 * first + 0.75 * second, rel=1e-4)
    assert np.exp(word_scores(mixed, *text)) == expected
    for state in range(len(mixed.states)):
        total = sum(math.exp(advance(mixed, state, word)[0]) for word in [*range(8), END, UNKNOWN])
        assert total == pytest.approx(1, abs=1e-4)


def test_fitted_weights_follow_the_share_of_each_domain():
    low = zipf_sentences(1, 500, 50)
    high = [[word + 50 for word in sentence] for sentence in low]
    models = [estimate(*flat(text), 100, whole_vocabulary=True) for text in (low, high)]
    assert fit_mixture(models, *flat(low[:300] + high[:100]))[0] == pytest.approx(0.75, abs=0.05)
