"""The translation options of one sentence, as one array of records."""

import numpy as np

from clir.jit import kernel, uncounted_kernel
from clir.translate.decode.features import (
    BACKWARD,
    FIRST_MODEL,
    FORWARD,
    LAST,
    PHRASE_PENALTY,
    WORD_PENALTY,
)
from clir.translate.lm.model import EMPTY, END, LanguageModel, advance

MOST_SCORES = 16
OPTION = np.dtype(
    [
        ("start", np.int32),  # the source span, its end excluded
        ("end", np.int32),
        ("first", np.int32),  # the target words are words[first : first + length]
        ("length", np.int32),
        ("column", np.int32),  # scores[:size] are the values of the features from this column on
        ("size", np.int32),
        ("limit", np.int32),  # how many options of this span and column the search may use
        ("scores", np.float32, MOST_SCORES),
        ("reordering", np.float32, 6),
        ("pair", np.int64),  # a digest of the span and the words, for options from tables
        # `weigh` fills in the rest.
        ("score", np.float64),  # the weighted features that need no context
        ("cost", np.float64),  # -(score + the language models' scores out of context)
        ("backward", np.float64, LAST),  # weighted, by orientation
        ("forward", np.float64, LAST + 1),
        ("group", np.int64),  # sorts by end, start and column
        # A phrase sequence has the key `first.key + first.shift * key of the rest`.
        ("key", np.uint64),
        ("shift", np.uint64),
    ],
    align=True,
)
# The `column` of an operator, which is a boundary between sentences and has no features.
OPERATOR = 0
MIX = 0x2545F4914F6CDD1D
# Tuples of models are padded to a multiple of this, so that one compiled kernel serves most.
MODEL_SLOTS = 4

Models = tuple[LanguageModel, ...]


@kernel
def mix(digest: int, value: int) -> int:
    digest = (digest ^ value) * MIX
    return digest ^ (digest >> 29 & 0x7FFFFFFFF)


@kernel
def read_option(
    model: LanguageModel, state: int, option: np.record, words: np.ndarray, last: bool
) -> tuple[float, int]:
    """ln p of the option's words after `state`, with the end of the sentence if it is last."""
    total = 0.0
    stop = option.first + option.length
    for place in range(option.first, stop + last):
        ends = place == stop or option.column == OPERATOR
        value, state = advance(model, state, END if ends else words[place])
        total += value
        if ends:
            state = model.start
    return total, state


@uncounted_kernel
def weigh(
    options: np.ndarray, words: np.ndarray, models: Models, model_count: int, weights: np.ndarray
) -> None:
    for option in options:
        score = 0.0
        if option.column != OPERATOR:
            score = weights[PHRASE_PENALTY] - weights[WORD_PENALTY] * option.length
        for place in range(option.size):
            score += weights[option.column + place] * option.scores[place]
        option.score, option.cost = score, -score
        for way in range(LAST):
            option.backward[way] = weights[BACKWARD + way] * option.reordering[way]
            option.forward[way] = weights[FORWARD + way] * option.reordering[LAST + way]
        option.forward[LAST] = 0.0
        option.group = option.end << 40 | option.start << 16 | option.column
    for number in range(model_count):
        model = models[number]
        for option in options:
            value, _ = read_option(model, np.int64(EMPTY), option, words, np.bool_(False))
            option.cost -= weights[FIRST_MODEL + number] * value


@kernel
def assign_keys(
    options: np.ndarray, words: np.ndarray, known: np.ndarray, novel: np.ndarray, as_bags: bool
) -> None:
    """Set the keys by which the n-best list finds duplicates.

    With `as_bags` a key is a sum of term keys, which ignores order; otherwise a polynomial hash.
    `known` has the term keys of the vocabulary, and `novel` those of the ids that follow it.
    """
    for option in options:
        option.key, option.shift = 0, 1
        for place in range(option.first, option.first + option.length):
            word = words[place]
            if as_bags:
                option.key += known[word] if word < len(known) else novel[word - len(known)]
            else:
                option.key += option.shift * np.uint64(mix(np.int64(MIX), np.int64(word)))
                option.shift *= np.uint64(MIX)
