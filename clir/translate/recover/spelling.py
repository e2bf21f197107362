"""Rules for the ways in which people mistype a word or leave out its accents."""

import math
import unicodedata

from clir.text.normalize import fold
from clir.translate.recover.rules import Costs, unchanged

ACCENT_COST = 0.01
# The cost of restoring an accent in combination with other rules, such as a change of ending
BARE_COST = 0.35
TYPO_COST = 1.0
_DIAERESIS = "\u0308"


def bare_spellings(letter: str) -> set[str]:
    """How a letter is typed on a keyboard that lacks it: `ü` as `u` or `ue`, `ß` as `ss`."""
    bare = fold(letter)
    if bare == letter or not bare:
        return set()
    return {bare, bare + "e"} if _DIAERESIS in unicodedata.normalize("NFD", letter) else {bare}


def accent_rules(alphabet: str, cost: float = ACCENT_COST) -> Costs:
    """Put accents on any letters."""
    added = {(bare, letter): cost for letter in alphabet for bare in bare_spellings(letter)}
    return unchanged(alphabet) | added


def also_bare(costs: Costs) -> Costs:
    """The same rules, which now also apply to letters that were typed without accents."""
    extended = dict(costs)
    for (piece, output), cost in costs.items():
        rule = fold(piece), output
        if rule[0] and cost + BARE_COST < extended.get(rule, math.inf):
            extended[rule] = cost + BARE_COST
    return extended


def typo_rules(alphabet: str) -> Costs:
    """Undo a wrong, missing or extra letter, or two swapped letters."""
    costs = {}
    for letter in alphabet:
        costs[letter, ""] = TYPO_COST
        for other in alphabet:
            costs[letter, other] = costs[letter + other, other + letter] = TYPO_COST
            costs[letter, letter + other] = costs[letter, other + letter] = TYPO_COST
    return costs | dict(accent_rules(alphabet))
