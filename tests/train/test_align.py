from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.translate import align as aligner
from clir.translate.align import align, align_words
from clir.translate.align.hmm import Jumps, forward_backward, new_lattice
from clir.translate.align.symmetrize import symmetrize
from clir.translate.corpus import Corpus, encode_pairs
from clir.translate.lexicon import estimate_lexicon
from clir.translate.vocabulary import WordIds
from tests.train.aligned import arrays_of, links_of, text_of


def jump_weight(jumps, distance):
    back_decay, back, *near, ahead, ahead_decay = jumps
    if distance < -1:
        return back * back_decay ** (-distance - 2)
    return ahead * ahead_decay ** (distance - 2) if distance > 1 else near[distance + 1]


@given(st.integers(1, 4), st.integers(1, 5), st.integers(0, 999))
def test_posteriors_equal_the_sum_over_all_alignments(words, positions, seed):
    random = np.random.default_rng(seed)
    emission, jumps = random.random((words, 1 + positions)), random.random(7)  # column 0 is null
    expected = np.zeros_like(emission)
    for path in product(range(1 + positions), repeat=words):
        probability, last = emission[range(words), path].prod(), 0
        for position in filter(None, path):
            total = sum(jump_weight(jumps, other - last) for other in range(1, 1 + positions))
            probability *= jump_weight(jumps, position - last) / total
            last = position
        expected[range(words), path] += probability

    lattice = new_lattice()
    lattice.null[1, :words] = emission[:, 0]
    lattice.emission[1, :words, 1 : 1 + positions] = emission[:, 1:]
    forward_backward(lattice, Jumps(*jumps.tolist()), 1, words, positions)
    found = lattice.posterior[1, :words, : 1 + positions]
    assert found == pytest.approx(expected / expected.sum(axis=1, keepdims=True), abs=1e-9)


def grow_diag_final_and(of_source, of_target):
    """Koehn's pseudo-code. nltk's version omits the test for covered words, so it is no oracle."""
    first = [(i, j) for j, i in enumerate(of_target) if i >= 0]
    second = [(i, j) for i, j in enumerate(of_source) if j >= 0]
    links = set(first) & set(second)

    def uncovered(link):
        return [all(link[side] != other[side] for other in links) for side in (0, 1)]

    size = None
    while size != (size := len(links)):
        for j, i in product(range(len(of_target)), range(len(of_source))):
            for dj, di in (-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1):
                new = i + di, j + dj
                if (i, j) in links and new in first + second and any(uncovered(new)):
                    links.add(new)
    for new in first + second:
        if all(uncovered(new)):
            links.add(new)
    return links


@given(st.integers(0, 999))
def test_symmetrising_follows_the_pseudo_code(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 8, (20, 2))
    sides = [[random.integers(-1, n[1 - side], n[side]) for n in lengths] for side in (0, 1)]
    corpus = Corpus(*map(text_of, sides))
    best = np.zeros((2, 200), np.int8)
    for row, text in zip(best, corpus, strict=True):
        row[: len(text.words)] = text.words
    assert links_of(symmetrize(corpus, best)) == list(map(grow_diag_final_and, *sides))


def planted(count, seed=0, vocabulary=400):
    """Zipfian words translate one to one; neighbours swap, and particles come from nowhere."""
    random = np.random.default_rng(seed)
    pairs = []
    for length in random.integers(1, 15, count):
        source = (2 + vocabulary ** random.random(length)).astype(int).tolist()
        order = list(range(length))
        for k in np.flatnonzero(random.random(length - 1) < 0.1):
            order[k], order[k + 1] = order[k + 1], order[k]
        if length > 2:
            order.insert(random.integers(length), None)
        target = [1 if i is None else source[i] for i in order]
        pairs.append((source, target, [(i, j) for j, i in enumerate(order) if i is not None]))
    return arrays_of(pairs)


def error_rate(found, truth):
    pairs = list(zip(links_of(found), links_of(truth), strict=True))
    return sum(len(a ^ b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def test_a_planted_alignment_is_found():
    corpus, truth = planted(1000)
    assert error_rate(align(corpus), truth) < 0.04


def test_a_corpus_aligned_in_parts_keeps_its_order_and_skips_unusable_pairs(monkeypatch):
    corpus, truth = planted(1000)
    unusable = Corpus(text_of([[], [5] * 101, [5]]), text_of([[5], [5] * 101, [5] * 10]))
    monkeypatch.setattr(aligner, "PART_CELLS", 30_000)
    found = align(Corpus.join([unusable, corpus]))
    assert links_of(found)[:3] == [set()] * 3
    assert error_rate(found.take(np.arange(3, 1003)), truth) < 0.05


def test_a_lexicon_settles_what_a_small_corpus_cannot():
    known = arrays_of([([1], [1], [(0, 0)]), ([2], [2], [(0, 0)])] * 3)
    corpus, truth = arrays_of([([1, 2, 3], [2, 1, 3], [(0, 1), (1, 0), (2, 2)])])
    assert links_of(align(corpus, estimate_lexicon(*known, 3, 3))) == links_of(truth)
    assert links_of(align(corpus)) != links_of(truth)


def test_an_unseen_form_is_aligned_like_its_relatives():
    ids = WordIds(), WordIds()
    known = [("žaludek", "stomach"), ("bolest", "pain")] * 3
    corpus = encode_pairs([("bolesti zaludku", "stomach pain"), *known], *ids)
    assert links_of(align_words(corpus, *ids))[0] == {(0, 1), (1, 0)}
    assert links_of(align(corpus))[0] != {(0, 1), (1, 0)}


def test_a_compound_in_a_dictionary_takes_all_its_words():
    corpus, _ = planted(300)
    entry = Corpus(text_of([[999]]), text_of([[3, 998]]))
    assert links_of(align(Corpus.join([entry, corpus])))[0] == {(0, 0), (0, 1)}
