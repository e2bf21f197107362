import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from clir.text.normalize import fold
from clir.translate.recover.prefixes import prefix_matches
from clir.translate.recover.rules import END, START, compile_rules, unchanged
from clir.translate.recover.search import COST_UNIT
from clir.translate.recover.spelling import TYPO_COST, accent_rules, typo_rules
from clir.translate.recover.trie import build_trie


def words_of(alphabet, shortest=1, longest=5):
    word = st.text(alphabet, min_size=shortest, max_size=longest)
    return st.lists(word, unique=True, max_size=40)


def reached(rules, word, words, budget):
    matches = compile_rules(rules).rewrite(word, build_trie(words), budget)
    return {words[number]: units * COST_UNIT for *_, number, units in matches}


@given(words_of("abc"), st.text("abc", min_size=2, max_size=5))
def test_typo_rules_find_the_words_within_one_edit(words, word):
    found = reached(typo_rules("abc"), word, words, 1.5 * TYPO_COST)
    distances = {other: OSA.distance(word, other) for other in words}
    assert found == {other: d * TYPO_COST for other, d in distances.items() if d <= 1}


@given(words_of("aáčcl", longest=3), st.text("acl", min_size=1, max_size=3))
def test_accent_rules_find_the_words_that_fold_alike(words, word):
    assert set(reached(accent_rules("aáčcl"), word, words, 0.5)) == {
        other for other in words if fold(other) == word
    }


@pytest.mark.parametrize("typed", ["grosse", "groesse", "große", "grösse", "größe"])
def test_umlauts_may_be_typed_as_one_letter_or_two(typed):
    assert set(reached(accent_rules("größse"), typed, ["größe", "gross"], 0.5)) == {"größe"}


def every_rewriting(rules, text):
    if not text:
        yield "", 0.0
    for (piece, output), cost in rules.items():
        if text.startswith(piece):
            for rest, more in every_rewriting(rules, text[len(piece) :]):
                yield output + rest, cost + more


@given(
    st.dictionaries(
        st.tuples(st.text("ab", min_size=1, max_size=2), st.text("ab", max_size=2)),
        st.integers(1, 12).map(lambda tenths: tenths / 10),
        max_size=6,
    ),
    words_of("ab", longest=3),
    st.text("ab", min_size=1, max_size=4),
)
def test_the_search_finds_the_cheapest_rewriting(changes, words, word):
    rules = unchanged("ab") | changes
    cheapest = {}
    for output, cost in every_rewriting(rules, START + word + END):
        if output[:-1] in words:
            cheapest[output[:-1]] = min(cost, cheapest.get(output[:-1], math.inf))
    assert reached(rules, word, words, 5.0) == pytest.approx(cheapest)


def test_parts_start_and_stop_inside_the_word():
    rules = compile_rules(unchanged("arbeitsplz") | {("s", END): 1.0})
    matches = rules.rewrite("arbeitsplatz", build_trie(["arbeit", "platz", "bei"]), 2.0, 3, 11)
    assert matches == [[0, 8, 6, 0, 1000], [8, 14, 5, 1, 0]]


def test_more_matches_than_there_is_room_for_are_dropped():
    words = [a + b + c for a in "abcdefghij" for b in "abcdefghij" for c in "abcdefghij"]
    rules = unchanged("") | {("x" + END, word + END): 1.0 for word in words}
    assert 100 < len(reached(rules, "x", words, 2.0)) < len(words)


def test_prefix_matches_are_the_nearest_words_that_start_alike():
    words = ["merev", "merevedés", "merevedik", "mérleg", "merevedésekkelegyütt"]
    found = [
        (words[n], shared, added)
        for n, shared, added in prefix_matches("merevedési", build_trie(words))
    ]
    assert found == [("merevedés", 9, 0), ("merevedik", 7, 2)]
