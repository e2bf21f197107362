"""Scores of whole texts."""

import numpy as np

from clir.jit import kernel
from clir.translate.lm.model import END, RESERVED, LanguageModel, advance


def word_scores(model: LanguageModel, words: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """ln p of each word of each sentence, and after them of the sentence's end."""
    scores = np.empty(len(words) + len(offsets) - 1, np.float32)
    _score(model, np.array(words, np.int32), np.array(offsets, np.int64), scores)
    return scores


def sentence_scores(model: LanguageModel, words: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """ln p of each sentence, with its end."""
    starts = offsets[:-1] + np.arange(len(offsets) - 1)
    return np.add.reduceat(word_scores(model, words, offsets), starts, dtype=np.float64)


def known_words(model: LanguageModel, words: np.ndarray) -> np.ndarray:
    """Which of the words the model has seen."""
    symbols = words + RESERVED
    return (words >= 0) & (model.arcs["key"][np.minimum(symbols, model.symbols - 1)] == symbols)


@kernel
def _score(
    model: LanguageModel, words: np.ndarray, offsets: np.ndarray, scores: np.ndarray
) -> None:
    for sentence in range(len(offsets) - 1):
        state, end = model.start, offsets[sentence + 1]
        for place in range(offsets[sentence], end + 1):
            word = np.int64(words[place]) if place < end else END
            scores[place + sentence], state = advance(model, state, word)
