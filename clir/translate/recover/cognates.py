"""Learn how a language respells the words that it shares with the target language."""

import math
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product

from rapidfuzz.distance import Levenshtein

from clir.text.normalize import fold
from clir.translate.recover.rules import END, START, Costs

_SHORTEST = 5
_USUAL_INITIAL = 0.002
_LEAST_SIMILARITY = 0.6
_MOST_PAIRS = 24_000
_LONGEST_GAP = 2
_LONGEST_PIECE = 4
_LONGEST_ENDING = 7
_LEAST_PROBABILITY = 0.002
# Added to a piece's count, so that a piece seen twice does not give a certain rule.
_SMOOTHING = 2.0
_UNSEEN_COST = 3.0
_FEW_PAIRS = 500
_SCARCE_KEPT_COST = 0.05
_EDIT_COST = 3.5
_COMMON_ENDINGS = 50
_ANY_ENDING = 4
_ANY_ENDING_COST = 5.5


def learn_cognate_rules(pairs: Iterable[tuple[str, str]], alphabet: str) -> Costs:
    """P(target letters | source letters), from the word pairs that look alike.

    As in phrase-based translation, with letters for words: align the letters, then count every
    pair of pieces that agrees with the alignment.
    """
    # Identical pairs are mostly foreign words that a dictionary left as they were.
    pairs = [(a, b) for a, b in pairs if len(a) >= _SHORTEST and a != b]
    sounds = _sounds(pairs, alphabet)
    alike = [
        (source, target)
        for source, target in pairs
        if Levenshtein.normalized_similarity(source.translate(sounds), target) >= _LEAST_SIMILARITY
    ]
    rules: Counter[tuple[str, str]] = Counter()
    for source, target in alike[:: 1 + len(alike) // _MOST_PAIRS]:
        units = _align(source, source.translate(sounds), target)
        # A long insertion or deletion points to a compound or a chance likeness, not a cognate.
        if all(abs(len(a) - len(b)) <= _LONGEST_GAP for a, b in units[:-1]):
            rules.update(_pieces(units))
    totals: Counter[str] = Counter()
    for (piece, _), count in rules.items():
        totals[piece] += count

    costs = _unseen_rules(alphabet, scarce=len(alike) < _FEW_PAIRS) | _any_ending(rules)
    for rule, count in rules.items():
        probability = count / (totals[rule[0]] + _SMOOTHING)
        if count > 1 and probability >= _LEAST_PROBABILITY:
            costs[rule] = min(-math.log(probability), costs.get(rule, math.inf))
    return costs


def _sounds(pairs: Sequence[tuple[str, str]], alphabet: str) -> dict[int, str]:
    """A first guess at one target letter for each source letter, to tell which words look alike.

    For a letter of another script, take the words that start with it. The guess is the first
    letter that is most over-represented among their translations.
    """
    initials = Counter((source[0], target[0]) for source, target in pairs)
    sources, targets = (Counter(pair[side][0] for pair in pairs) for side in (0, 1))
    usual = {letter for letter, count in targets.items() if count >= _USUAL_INITIAL * len(pairs)}

    def excess(source: str, target: str) -> float:
        expected = sources[source] * targets[target] / len(pairs)
        return (initials[source, target] - expected) / math.sqrt(expected + 1)

    sounds = {}
    for letter in alphabet:
        sound = fold(letter)[:1] or letter
        if sources[letter] and usual and not (sound.isascii() or sound in usual):
            sound = max(sorted(usual), key=partial(excess, letter))
        sounds[ord(letter)] = sound
    return sounds


def _unseen_rules(alphabet: str, scarce: bool) -> dict[tuple[str, str], float]:
    """Fallback rules: keep a letter, without its accent. With scarce data, also any one edit."""
    letters = "".join(sorted({*alphabet, *string.ascii_lowercase}))
    costs = {}
    if scarce:
        for letter, other in product(letters, string.ascii_lowercase):
            bare = fold(letter)
            for output in "", other, bare + other:
                costs[letter, output] = _EDIT_COST
    kept = _SCARCE_KEPT_COST if scarce else _UNSEEN_COST
    costs |= {(letter, fold(letter)): kept for letter in letters + END}
    return costs | {(START, ""): 0.0}


def _any_ending(rules: Counter[tuple[str, str]]) -> dict[tuple[str, str], float]:
    """Any common ending may become any other: `palmitin` gives `palmitic`."""
    old: Counter[str] = Counter()
    new: Counter[str] = Counter()
    for (piece, output), count in rules.items():
        if piece.endswith(END) and max(len(piece), len(output)) <= _ANY_ENDING:
            old[piece] += count
            new[output] += count
    pairs = product(old.most_common(_COMMON_ENDINGS), new.most_common(_COMMON_ENDINGS))
    costs = {(piece, output): _ANY_ENDING_COST for (piece, _), (output, _) in pairs}
    return {rule: cost for rule, cost in costs.items() if rule != (END, END)}


def _align(source: str, bare: str, target: str) -> list[tuple[str, str]]:
    """Cut both words into the smallest pieces that correspond. No source piece is empty."""
    units = [(START, "")]
    i = j = 0
    for block in Levenshtein.opcodes(bare + END, target + END).as_matching_blocks():
        gap, filling = source[i : block.a], target[j : block.b]
        i, j = block.a + block.size, block.b + block.size
        if block.a == len(source):
            return [*units, (gap + END, filling + END)]
        if len(gap) == len(filling):
            units += zip(gap, filling, strict=True)
        elif gap:
            units.append((gap, filling))
        else:
            units[-1] = (units[-1][0], units[-1][1] + filling)
        units += zip((source + END)[block.a : i], (target + END)[block.b : j], strict=True)
        if i > len(source):
            break
    return units


def _pieces(units: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for first in range(len(units)):
        piece = output = ""
        for source, target in units[first : first + _LONGEST_ENDING]:
            piece, output = piece + source, output + target
            if len(piece) <= (_LONGEST_ENDING if piece[-1] == END else _LONGEST_PIECE):
                yield piece, output
