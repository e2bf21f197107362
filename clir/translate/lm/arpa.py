"""Language models to and from ARPA files, whose words are escaped as Moses escapes them."""

import math
from array import array
from collections.abc import Iterator, Sequence

import numpy as np

from clir.errors import InputError
from clir.formats.arpa import read_arpa, write_arpa
from clir.formats.moses import escape, unescape
from clir.runtime.files import StrPath
from clir.runtime.progress import track
from clir.translate.lm.automaton import to_automaton, to_levels
from clir.translate.lm.model import RESERVED, UNKNOWN, LanguageModel
from clir.translate.lm.ngrams import Level, find_ngrams
from clir.translate.vocabulary import WordIds

MARKS = ("<s>", "</s>", "<unk>")  # in the order of their symbols
LN_10 = math.log(10)
FLOOR = -100.0  # log10 p of the unknown word, where a file does not say


def read_model(path: StrPath, ids: WordIds) -> LanguageModel:
    """Read a model over the word ids in `ids`, which gains its new words."""
    symbols: dict[str, int] = {}
    text, lengths, values = array("i"), array("b"), array("f")
    for words, probability, backoff, line in track(read_arpa(path), "N-grams read"):
        if len(words) == 1:
            symbols[words[0]] = _symbol(words[0], ids)
        try:
            text.extend([symbols[word] for word in words])
        except KeyError as error:
            raise InputError(f"{error} is not among the 1-grams", path, line) from None
        lengths.append(len(words))
        values.extend((probability, backoff))
    for mark in MARKS[:2]:
        if mark not in symbols:
            raise InputError(f"the language model has no {mark}", path)
    logs = np.maximum(np.array(values).reshape(-1, 2), FLOOR) * LN_10
    return to_automaton(_levels(np.array(text), np.array(lengths), logs, ids.size + RESERVED))


def _symbol(word: str, ids: WordIds) -> int:
    if word in MARKS:
        return MARKS.index(word)
    return RESERVED + ids[unescape(word)]


def _levels(text: np.ndarray, lengths: np.ndarray, logs: np.ndarray, symbols: int) -> list[Level]:
    """Restores the prefixes and suffixes that pruning removed, with backed-off probabilities."""
    ends = np.cumsum(lengths)
    levels: list[Level] = []
    for level, rows in find_ngrams(text, ends - lengths, symbols, int(lengths[-1])):
        if levels:
            below = levels[-1]
            backed_off = below.backoff[level.context] + below.log_probability[level.suffix]
            level.log_probability[:] = backed_off
        else:
            level.log_probability[UNKNOWN + RESERVED] = FLOOR * LN_10
        levels.append(level)
        listed = lengths == len(levels)
        at = rows[ends[listed] - 1]
        level.log_probability[at], level.backoff[at] = logs[listed].T
    return levels


def write_model(path: StrPath, model: LanguageModel, words: Sequence[str]) -> None:
    """Write a model whose word id i stands for `words[i]`."""
    levels = to_levels(model)
    names = [*MARKS, *map(escape, words)]
    listed = [np.flatnonzero(np.isfinite(level.log_probability)) for level in levels]
    sections = (_section(levels[:n], rows, names) for n, rows in enumerate(listed, 1))
    write_arpa(path, [len(rows) for rows in listed], sections)


def _section(
    levels: list[Level], listed: np.ndarray, names: list[str]
) -> Iterator[tuple[str, float, float]]:
    top = levels[-1]
    for block in track(np.array_split(listed, 1 + len(listed) // 100_000), "Blocks of n-grams"):
        columns, rows = [], block
        for level in reversed(levels):
            columns.append([names[symbol] for symbol in level.symbol[rows].tolist()])
            rows = level.context[rows]
        yield from zip(
            map(" ".join, zip(*reversed(columns), strict=True)),
            (top.log_probability[block] / LN_10).tolist(),
            (top.backoff[block] / LN_10).tolist(),
            strict=True,
        )
