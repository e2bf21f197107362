from collections import Counter, defaultdict
from itertools import combinations, product
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.phrase_based import phrase_extraction

from clir.translate import phrases
from clir.translate.lexicon import estimate_lexicon
from clir.translate.phrases import PhraseSettings, extract_table, good_turing
from tests.train.aligned import aligned_corpora, aligned_pairs, arrays_of, rows_of


def unpruned(length=7):
    return PhraseSettings(length, singleton_length=length, options=10_000, smooth=False)


def consistent_spans(source, target, links, longest):
    spans = (
        [range(a, b) for a, b in combinations(range(len(side) + 1), 2) if b - a <= longest]
        for side in (source, target)
    )
    for f, e in product(*spans):
        if any(i in f for i, _ in links) and all((i in f) == (j in e) for i, j in links):
            yield f, e


def word_pair_counts(pairs):
    counts = Counter()
    for source, target, links in pairs:
        counts.update((source[i], target[j]) for i, j in links)
        counts.update((w, None) for i, w in enumerate(source) if i not in dict(links))
        counts.update((None, w) for j, w in enumerate(target) if all(j != k for _, k in links))
    return counts


def mirrored(pair):
    source, target, links = pair
    return target, source, [(j, i) for i, j in links]


def lexical_weight(counts, source, target, links, span):
    """lex(e|f) as Koehn et al. (2003) define it."""
    weight = 1
    for j in span:
        given = [source[i] for i, k in links if k == j] or [None]
        totals = {f: sum(n for (g, _), n in counts.items() if g == f) for f in given}
        weight *= mean(counts[f, target[j]] / totals[f] for f in given)
    return weight


def textbook_table(pairs, longest):
    forward, backward = word_pair_counts(pairs), word_pair_counts(map(mirrored, pairs))
    seen = defaultdict(list)
    for source, target, links in pairs:
        corners = {*links, (-1, -1), (len(source), len(target))}
        for f, e in consistent_spans(source, target, links, longest):
            orientations = []
            for j, near, far in (e[0] - 1, f[0] - 1, f.stop), (e.stop, f.stop, f[0] - 1):
                monotone, swap = (near, j) in corners, (far, j) in corners
                orientations += [monotone and not swap, swap and not monotone, monotone == swap]
            inverse = lexical_weight(backward, *mirrored((source, target, links)), f)
            direct = lexical_weight(forward, source, target, links, e)
            pair = tuple(source[f[0] : f.stop]), tuple(target[e[0] : e.stop])
            seen[pair].append([inverse, direct, *orientations])
    table = {}
    for pair, rows in seen.items():
        count, best = len(rows), np.max(rows, axis=0)
        of_f, of_e = (sum(len(r) for p, r in seen.items() if p[s] == pair[s]) for s in (0, 1))
        reordering = (np.sum(rows, axis=0)[2:] + 0.5) / (count + 1.5)
        table[pair] = [count / of_e, best[0], count / of_f, best[1], *reordering]
    return table


@given(aligned_corpora, st.integers(1, 7), st.sampled_from([1, 5, 1000]))
def test_the_table_is_the_textbook_one_however_it_is_sharded(pairs, longest, shard):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(phrases, "SHARD_TOKENS", shard)
        found = rows_of(extract_table(*arrays_of(pairs), unpruned(longest)))
    expected = textbook_table(pairs, longest)
    assert found.keys() == expected.keys()
    for pair, scores in expected.items():
        assert found[pair] == pytest.approx(scores, rel=1e-4)


@given(aligned_pairs())
def test_nltk_extracts_the_same_pairs(pair):
    source, target, links = pair
    extracted = phrase_extraction(*(" ".join(map(str, side)) for side in (source, target)), links)
    expected = {tuple(tuple(map(int, side.split())) for side in row[2:]) for row in extracted}
    assert rows_of(extract_table(*arrays_of([pair]), unpruned())).keys() == expected


@given(aligned_corpora)
def test_the_reverse_table_mirrors_the_scores(pairs):
    corpus, alignment = arrays_of(pairs)
    forward = rows_of(extract_table(corpus, alignment, unpruned()))
    backward = rows_of(extract_table(corpus.reversed(), alignment.reversed(), unpruned()))
    assert {(e, f) for f, e in forward} == backward.keys()
    for (f, e), scores in forward.items():
        assert backward[e, f][[2, 3, 0, 1]] == pytest.approx(scores[:4], rel=1e-4)


@given(aligned_corpora)
def test_the_lexicon_holds_relative_link_counts(pairs):
    lexicon = estimate_lexicon(*arrays_of(pairs), 4, 4)
    for table, rows in zip(lexicon, (pairs, list(map(mirrored, pairs))), strict=True):
        counts = word_pair_counts(rows)
        for word in 1, 2, 3:
            own = {e: n for (f, e), n in counts.items() if f == word}
            words, probabilities = table.translations(word)
            expected = {e: n / sum(own.values()) for e, n in own.items() if e}
            assert dict(zip(words, probabilities, strict=True)) == pytest.approx(expected)
            assert (np.diff(probabilities) <= 0).all()
            assert table.counts[word] == sum(source.count(word) for source, _, _ in rows)


def test_long_pairs_seen_once_are_dropped_unless_whole_and_the_rest_keep_their_scores():
    diagonal = [(i, i) for i in range(4)]
    pairs = [([1, 2, 3, 4], [1, 2, 3, 4], diagonal), ([1, 2, 3, 5], [1, 2, 3, 5], diagonal)]
    every = rows_of(extract_table(*arrays_of(pairs), unpruned()))
    kept = rows_of(extract_table(*arrays_of(pairs), PhraseSettings(7, 2, smooth=False)))
    assert {f for f, _ in every.keys() - kept.keys()} == {(2, 3, 4), (2, 3, 5)}
    assert all(np.array_equal(scores, every[pair]) for pair, scores in kept.items())


def test_the_option_limit_keeps_the_frequent_translations():
    pairs = [([1], [word], [(0, 0)]) for word in (1, 2, 2, 3, 3, 3)]
    table = extract_table(*arrays_of(pairs), PhraseSettings(options=2))
    assert {e for _, e in rows_of(table)} == {(2,), (3,)}


def test_no_pairs_or_no_links_give_an_empty_table():
    corpus, alignment = arrays_of([([1], [1], [])])
    for rows in np.array([True]), np.array([False]):
        assert not rows_of(extract_table(corpus.take(rows), alignment.take(rows)))


def test_good_turing_discounts_only_small_counts():
    counts_of_counts = np.array([0, 999, 99, 49, *[0] * 8])
    smoothed = good_turing(np.array([1, 2, 3, 10, 500]), counts_of_counts)
    assert smoothed == pytest.approx([2 * 100 / 1000, 3 * 50 / 100, 2.05, 10, 500])
