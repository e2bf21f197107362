"""A language model as a back-off automaton, and its one operation, `advance`.

A state is the longest suffix of the history that can still change a probability. Histories with the
same state score every continuation alike, so a decoder may recombine them.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clir.jit import kernel

# Word ids outside every vocabulary. Inside the model a word is the symbol `id + RESERVED`.
BEGIN, END, UNKNOWN = -3, -2, -1
RESERVED = 3
EMPTY = 0  # the state of no history

ARC = np.dtype([("key", np.uint32), ("log_probability", np.float32), ("target", np.int32)])
STATE = np.dtype([("followers", np.uint32), ("backoff", np.float32), ("shorter", np.int32)])
STEP = 1 << 24  # an arc's key is STEP * (1 + its distance from its home slot) + its symbol
SCRAMBLE = 2654435761


class LanguageModel(NamedTuple):
    """Read-only arrays. All logarithms are natural.

    `arcs[:symbols]` are the unigrams; a word that the model never saw has a copy of the unknown
    word's. The other arcs are a Robin Hood hash table over `slots` home slots. A home slot and a
    symbol determine the state, so keys need not hold it and an arc takes 12 bytes.
    """

    arcs: np.ndarray
    states: np.ndarray
    symbols: int
    slots: int
    stride: int  # coprime to `slots`
    start: int  # the state at the start of a sentence
    order: int


@kernel
def home(state: int, symbol: int, stride: int, slots: int) -> int:
    return np.int64(np.uint64(state * stride + symbol * SCRAMBLE) % np.uint64(slots))  # type: ignore[return-value]


@kernel
def follower_bit(symbol: int) -> int:
    """A state's `followers` is a 32-bit Bloom filter, which saves most fruitless probes."""
    return 1 << ((symbol * SCRAMBLE >> 27) & 31)


@kernel
def advance(model: LanguageModel, state: int, word: int) -> tuple[float, int]:
    """ln p(word | state) and the next state. `END` closes a sentence; any other id may be given.

    p(w | h) is the probability of the arc (h, w) if there is one, else backoff(h) p(w | h[1:]).
    """
    unigram = model.arcs[(word if word + RESERVED < model.symbols else UNKNOWN) + RESERVED]
    symbol = np.int64(unigram["key"])
    bit = follower_bit(symbol)
    backoff = 0.0
    while state != EMPTY:
        context = model.states[state]
        if context["followers"] & bit:
            slot = model.symbols + home(state, symbol, model.stride, model.slots)
            key = STEP + symbol
            while model.arcs[slot]["key"] > key:
                slot += 1
                key += STEP
            arc = model.arcs[slot]
            if arc["key"] == key:
                return backoff + arc["log_probability"], np.int64(arc["target"])  # type: ignore[return-value]
        backoff += context["backoff"]
        state = np.int64(context["shorter"])  # type: ignore[assignment]
    return backoff + unigram["log_probability"], np.int64(unigram["target"])  # type: ignore[return-value]


def to_arrays(model: LanguageModel, name: str) -> dict[str, np.ndarray]:
    """The model as named arrays, for an artefact."""
    sizes = np.array(model[2:], np.int64)
    return {f"{name}-arcs": model.arcs, f"{name}-states": model.states, f"{name}-sizes": sizes}


def from_arrays(arrays: Mapping[str, np.ndarray], name: str) -> LanguageModel:
    sizes = arrays[f"{name}-sizes"].tolist()
    return LanguageModel(arrays[f"{name}-arcs"], arrays[f"{name}-states"], *sizes)
