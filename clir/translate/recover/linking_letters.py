"""Learn how the first part of a compound differs from the word alone: `Arbeit` + `s` + `platz`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from rapidfuzz.distance import Prefix

from clir.translate.recover.rules import END, Costs

SHORTEST_PART = 3
_MOST_WORDS = 20_000
_LONGEST_CHANGE = 3
_MOST_RULES = 16
_LEAST_PRECISION = 0.01
_SMOOTHING = 30.0
# Priors, for scarce data: parts are joined directly, or by any one letter.
_PLAIN = ("", "")
_PLAIN_PRIOR = 0.2
_LETTER_PRIOR = 0.03

# A word -> the stems of the words of its best translation
Meanings = Mapping[str, tuple[str, ...]]


def learn_link_rules(meanings: Meanings, alphabet: str) -> Costs:
    """P(the translation holds both parts' translations | a word splits with this link).

    A language that does not write its compounds as one word learns only rules of high cost.
    """
    simple = {word: stems[0] for word, stems in meanings.items() if len(stems) == 1}
    synonyms = defaultdict(list)
    for word, stem in simple.items():
        synonyms[stem, word[:SHORTEST_PART]].append(word)
    long = [word for word in meanings if len(word) >= 3 * SHORTEST_PART]
    splits = [
        (word[:cut], set(meanings[word]) - {head} if head in meanings[word] else set())
        for word in long[:: 1 + len(long) // _MOST_WORDS]
        for cut in range(SHORTEST_PART + 1, len(word) - SHORTEST_PART)
        if (head := simple.get(word[cut:]))
    ]
    right = Counter(
        change
        for first, stems in splits
        for stem in sorted(stems)
        for change in _changes(first, synonyms.get((stem, first[:SHORTEST_PART]), []))
    )
    unseen = _LETTER_PRIOR * _SMOOTHING / (len(splits) / 10 + _SMOOTHING)
    costs = {(a, END): -math.log(unseen) for a in alphabet if unseen >= _LEAST_PRECISION}
    for link, ending in [_PLAIN, *(change for change, _ in right.most_common(_MOST_RULES))]:
        tried = sum(
            first.endswith(link) and first.removesuffix(link) + ending in simple
            for first, _ in splits
        )
        count = right[link, ending]
        if (link, ending) == _PLAIN:
            costs["", END] = -math.log((count + _PLAIN_PRIOR * _SMOOTHING) / (tried + _SMOOTHING))
        elif count > 1 and count / (tried + _SMOOTHING) >= _LEAST_PRECISION:
            costs[link, ending + END] = -math.log(count / (tried + _SMOOTHING))
    return costs


def _changes(first: str, words: list[str]) -> Iterator[tuple[str, str]]:
    """The smallest change of ending that turns a first part into one of the words, if any."""
    kept = [(Prefix.similarity(first, word), word) for word in words]
    changes = [(first[length:], word[length:]) for length, word in kept]
    change = min(changes, key=lambda change: len("".join(change)), default=None)
    if change and max(map(len, change)) <= _LONGEST_CHANGE:
        yield change
