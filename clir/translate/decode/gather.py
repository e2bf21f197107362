"""All options of a sentence: from the tables, from providers, and copies of unknown words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clir.translate.decode.features import UNKNOWN_PENALTY
from clir.translate.decode.lookup import look_up
from clir.translate.decode.model import DecoderModel
from clir.translate.decode.options import OPERATOR, OPTION
from clir.translate.decode.span_option import SpanOption
from clir.translate.vocabulary import UNKNOWN

COPY_PENALTY = -100.0
UNLIMITED = 2**20
# A provider's features are the option's score and a count.
PROVIDER_SIZE = 2
# Its options get the reordering scores of a phrase pair that was seen once, in monotone order.
_SEEN_ONCE = np.log(np.array([0.6, 0.2, 0.2] * 2, np.float32))
_OPTIONS_A_WORD = 128


class Extra(NamedTuple):
    """An option from outside the tables, and the first column of its features."""

    option: SpanOption
    column: int


class Gathered(NamedTuple):
    options: np.ndarray
    words: np.ndarray
    novel: list[str]  # target words outside the vocabulary; their ids follow its last
    known: list[bool]  # for each token, whether a table or a forced option translates it


def gather(model: DecoderModel, tokens: Sequence[str], extras: Sequence[Extra]) -> Gathered:
    source = model.source.ids(tokens)
    known = np.zeros(len(tokens), np.bool_)
    if any(option.forced for option, _ in extras):
        extras = _enforce(extras, known)
        source[known] = UNKNOWN
    extra_words = sum(len(option.words) for option, _ in extras) + len(tokens)
    options, words, count, word_count = _table_options(
        model, source, known, len(extras) + len(tokens), extra_words
    )
    translated = known.tolist()
    offered = {option.start for option, _ in extras if option.end == option.start + 1}
    copies = [
        Extra(SpanOption(place, place + 1, (token,), COPY_PENALTY), UNKNOWN_PENALTY)
        for place, token in enumerate(tokens)
        if not translated[place] and place not in offered
    ]
    extras = [*extras, *copies]
    options = options[: count + len(extras)]
    novel = _append(model, extras, options[count:], words, word_count) if extras else []
    return Gathered(options, words, novel, translated)


def _enforce(extras: Iterable[Extra], taken: np.ndarray) -> list[Extra]:
    """Drop what overlaps a forced option. Of forced spans that overlap, the longest wins."""
    spans = {(option.start, option.end) for option, _ in extras if option.forced}
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        if taken[start:end].any():
            spans.remove((start, end))
        else:
            taken[start:end] = True
    return [
        Extra(option, column)
        for option, column in extras
        if (option[:2] in spans if option.forced else not taken[option.start : option.end].any())
    ]


def _table_options(
    model: DecoderModel, source: np.ndarray, known: np.ndarray, spare: int, spare_words: int
) -> tuple[np.ndarray, np.ndarray, int, int]:
    """Options and words, with room to spare, and how many of each are filled."""
    room = _OPTIONS_A_WORD * len(source) * len(model.tables)
    counts = room, 3 * room
    while True:
        options = np.empty(counts[0] + spare, OPTION)
        words = np.empty(counts[1] + spare_words, np.int32)
        counts = 0, 0
        for table in zip(model.tables, model.table_columns, model.table_limits, strict=True):
            counts = look_up(*table, source, known, options, words, *counts)
        if counts[0] + spare <= len(options) and counts[1] + spare_words <= len(words):
            break
    if len(model.tables) > 1:
        # As in Moses, a phrase pair reorders in one way, whichever table it comes from.
        found = options[: counts[0]]
        _, first, same = np.unique(found["pair"], return_index=True, return_inverse=True)
        found["reordering"] = found["reordering"][first[same]]
    return options, words, *counts


def _append(
    model: DecoderModel, extras: Sequence[Extra], options: np.ndarray, words: np.ndarray, first: int
) -> list[str]:
    """Write the extras into `options`, and their words from `first` on. Return the novel words."""
    novel: dict[str, int] = {}
    ids: list[int] = []
    rows = []
    for option, column in extras:
        size = 0 if column == OPERATOR else 1 if column == UNKNOWN_PENALTY else PROVIDER_SIZE
        rows.append((*option[:2], first + len(ids), len(option.words), column, size, UNLIMITED))
        for word in option.words:
            number = model.target.id(word)
            if number == UNKNOWN:
                number = novel.setdefault(word, len(model.target) + len(novel))
            ids.append(number)
    words[first : first + len(ids)] = ids
    for name, values in zip(OPTION.names or (), zip(*rows, strict=True), strict=False):
        options[name] = values
    options["scores"][:, :PROVIDER_SIZE] = [(option.score, 1.0) for option, _ in extras]
    options["reordering"] = np.multiply.outer(options["size"] == PROVIDER_SIZE, _SEEN_ONCE)
    return list(novel)
