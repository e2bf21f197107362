"""From n-grams to the automaton that decoding reads, and back."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from clir.errors import InputError
from clir.jit import kernel
from clir.translate.lm.model import (
    ARC,
    BEGIN,
    EMPTY,
    RESERVED,
    SCRAMBLE,
    STATE,
    STEP,
    UNKNOWN,
    LanguageModel,
    follower_bit,
    home,
)
from clir.translate.lm.ngrams import NONE, Level, blank_level, blank_unigrams, number_pairs

LOAD = 0.8
FARTHEST = 255  # the largest distance from the home slot that fits in a key


def to_automaton(levels: Sequence[Level]) -> LanguageModel:
    symbols = levels[0].size
    if symbols > STEP:
        raise InputError(f"a language model can hold {STEP - RESERVED:,} distinct words at most")
    states, targets = _states(levels)
    slots = max(len(states), int(sum(level.size for level in levels[1:]) / LOAD))
    while (model := _place_arcs(levels, states, targets, slots)) is None:
        slots += slots // 4
    model.arcs.flags.writeable = model.states.flags.writeable = False
    return model


def _states(levels: Sequence[Level]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The states, and for each n-gram the state after it: itself, or else that of its suffix."""
    blocks = [np.zeros(1, STATE)]
    targets = [np.array([EMPTY], np.int32)]
    for order, level in enumerate(levels, 1):
        target = targets[-1][level.suffix]
        if order < len(levels):
            matters = level.backoff != 0
            matters[levels[order].context] = True
            block = np.zeros(np.count_nonzero(matters), STATE)
            block["backoff"], block["shorter"] = level.backoff[matters], target[matters]
            target[matters] = sum(map(len, blocks)) + np.arange(len(block), dtype=np.int32)
            blocks.append(block)
        targets.append(target)
    return np.concatenate(blocks), targets[1:]


def _place_arcs(
    levels: Sequence[Level], states: np.ndarray, targets: list[np.ndarray], slots: int
) -> LanguageModel | None:
    """The model, or None if the table is too crowded."""
    unigrams = levels[0]
    arcs = np.zeros(unigrams.size + slots + FARTHEST, ARC)
    direct, table = arcs[: unigrams.size], arcs[unigrams.size :]
    known = np.where(np.isfinite(unigrams.log_probability), unigrams.symbol, UNKNOWN + RESERVED)
    direct["key"], direct["target"] = known, targets[0][known]
    direct["log_probability"] = unigrams.log_probability[known]
    # Steps of the golden ratio spread neighbouring states evenly over the table.
    stride = next(s for s in count(int(slots * 0.6180339887)) if math.gcd(s, slots) == 1)
    for level, before, after in zip(levels[1:], targets, targets[1:], strict=False):
        sources = before[level.context]
        if not _insert(
            table, states, stride, slots, sources, level.symbol, level.log_probability, after
        ):
            return None
    start = int(targets[0][BEGIN + RESERVED])
    return LanguageModel(arcs, states, unigrams.size, slots, stride, start, len(levels))


@kernel
def _insert(
    table: np.ndarray,
    states: np.ndarray,
    stride: int,
    slots: int,
    sources: np.ndarray,
    symbols: np.ndarray,
    log_probabilities: np.ndarray,
    targets: np.ndarray,
) -> bool:
    """Robin Hood insertion: of two arcs that want a slot, the one with the larger key stays."""
    for row in range(len(sources)):
        source, symbol = np.int64(sources[row]), np.int64(symbols[row])
        states[source]["followers"] |= follower_bit(symbol)
        slot = home(source, symbol, stride, slots)
        key, value, target = STEP + symbol, log_probabilities[row], targets[row]
        while True:
            arc = table[slot]
            if arc["key"] < key:
                key, arc["key"] = np.int64(arc["key"]), key
                value, arc["log_probability"] = arc["log_probability"], value
                target, arc["target"] = arc["target"], target
                if key == 0:
                    break
            slot += 1
            key += STEP
            if key >= FARTHEST * STEP:
                return False
    return True


def to_levels(model: LanguageModel) -> list[Level]:
    """The n-grams of a model, found by walking its arcs outward from the empty state."""
    table = model.arcs[model.symbols :]
    slots = np.flatnonzero(table["key"])
    arcs = table[slots]
    distance, symbols = np.divmod(arcs["key"].astype(np.int64), STEP)
    turned = (slots + 1 - distance - symbols * SCRAMBLE) % model.slots
    sources = turned * pow(model.stride, -1, model.slots) % model.slots

    direct = model.arcs[: model.symbols]
    levels = [blank_unigrams(model.symbols)]
    known = direct["key"] == levels[0].symbol
    levels[0].log_probability[known] = direct["log_probability"][known]
    targets = np.where(known, direct["target"], EMPTY)
    reached = EMPTY  # states are numbered in order of length
    for _ in range(1, model.order):
        below = levels[-1]
        own = np.flatnonzero(targets > reached)
        reached += len(own)
        below.backoff[own] = model.states["backoff"][targets[own]]
        rows = np.full(len(model.states), NONE, np.int32)
        rows[targets[own]] = own
        chosen = np.flatnonzero(rows[sources] != NONE)
        context, symbol = rows[sources[chosen]], symbols[chosen].astype(np.int32)
        numbers, _ = number_pairs(
            np.concatenate([below.context, below.suffix[context]]),
            np.concatenate([below.symbol, symbol]),
        )
        levels.append(blank_level(context, numbers[below.size :], symbol))
        levels[-1].log_probability[:] = arcs["log_probability"][chosen]
        targets = arcs["target"][chosen]
    return levels
