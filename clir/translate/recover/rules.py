"""Weighted rules that rewrite a word piece by piece, and the words that they lead to.

Accents, typing errors, endings, linking letters and cognates differ only in their rules.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clir.translate.arrays import read_only
from clir.translate.recover.search import BEAM, COST_UNIT, LONGEST_OUTPUT, search
from clir.translate.recover.trie import build_trie, letters

# A word is rewritten with these marks around it. Every output ends with END and has no START.
START, END = "\x02", "\x03"
_MOST_MATCHES = 400

# (piece of the word, its replacement) -> cost, which is minus the log of a probability
Costs = Mapping[tuple[str, str], float]
# (start, end, kept, word, cost). `start` and `end` delimit the rewritten letters, with START at 0.
# `kept` of them precede the last rule. `word` is the number of the result; `cost` is in COST_UNITs.
Match = tuple[int, int, int, int, int]


class Rules(NamedTuple):
    """The rules for piece p are `outputs[offsets[p]:offsets[p + 1]]`, cheapest first."""

    pieces: np.ndarray  # a trie
    offsets: np.ndarray
    outputs: np.ndarray  # rows of a cost and letters, ended by 0

    def rewrite(
        self, word: str, trie: np.ndarray, budget: float, least_kept: int = 0, starts: int = 1
    ) -> list[Match]:
        """The cheapest rewriting of `word` into each word of `trie`, up to a cost of `budget`.

        A rule may end its output before the word ends, but only after `least_kept` letters.
        With several `starts`, rewriting also begins inside the word, at places below that number.
        """
        text = letters(START + word + END)
        beams = np.empty((len(text) + 1, BEAM + 1, 2), np.int32)
        matches = np.empty((_MOST_MATCHES, 5), np.int32)
        limit = int(budget / COST_UNIT)
        found = search(*self, trie, text, starts, least_kept, limit, beams, matches)
        return matches[:found].tolist()


def compile_rules(costs: Costs) -> Rules:
    rows = sorted(
        (piece, round(cost / COST_UNIT), output)
        for (piece, output), cost in costs.items()
        if len(output) <= LONGEST_OUTPUT
    )
    firsts = [place for place, row in enumerate(rows) if place == 0 or row[0] != rows[place - 1][0]]
    padded = "".join(f"\0{output}".ljust(LONGEST_OUTPUT + 2, "\0") for *_, output in rows)
    outputs = letters(padded).reshape(-1, LONGEST_OUTPUT + 2).copy()
    outputs[:, 0] = [cost for _, cost, _ in rows]
    offsets = np.array([*firsts, len(rows)], np.int32)
    return Rules(
        build_trie([rows[first][0] for first in firsts]), read_only(offsets), read_only(outputs)
    )


def unchanged(alphabet: str) -> dict[tuple[str, str], float]:
    """The rules of zero cost that leave a word as it is."""
    return {(START, ""): 0.0} | {(letter, letter): 0.0 for letter in alphabet + END}


def open_rules(arrays: Mapping[str, np.ndarray], name: str) -> Rules:
    return Rules(*(arrays[f"{name}_{field}"] for field in Rules._fields))
