"""Phrase tables to and from Moses' text files."""

from array import array
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from clir.arrays import offsets_of, ranges
from clir.errors import InputError
from clir.formats.moses import escape, read_rows, write_rows
from clir.runtime.files import StrPath
from clir.runtime.progress import track
from clir.translate.arrays import Phrases, pack
from clir.translate.table import (
    LOG_FLOOR,
    LONGEST_PHRASE,
    ORIENTATIONS,
    Entries,
    PhraseTable,
    build_table,
    pair_numbers,
    table_entries,
)
from clir.translate.vocabulary import Vocabulary, WordIds

ROWS_AT_ONCE = 50_000


def read_table(
    path: StrPath,
    source_ids: WordIds,
    target_ids: WordIds,
    reordering: StrPath | None = None,
    encoding: str = "utf-8",
) -> PhraseTable:
    """Read a phrase table and its msd-bidirectional-fe reordering table, adding their words."""
    entries = _read_entries(path, source_ids, target_ids, encoding)
    if reordering is None:
        return build_table(entries)
    model = _read_entries(reordering, source_ids, target_ids, encoding)
    if (found := model.scores.shape[1]) != 2 * ORIENTATIONS:
        raise InputError(f"expected 6 scores (msd-bidirectional-fe), found {found}", reordering)
    (pairs, model_pairs), count = pair_numbers([entries, model])
    rows = np.zeros(count, np.int32)
    rows[model_pairs] = 1 + np.arange(len(model_pairs))
    scores = np.concatenate([entries.reordering, model.scores])
    return build_table(entries._replace(reordering_row=rows[pairs], reordering=scores))


def _read_entries(
    path: StrPath, source_ids: WordIds, target_ids: WordIds, encoding: str
) -> Entries:
    words, lengths, scores = (array("i"), array("i")), (array("B"), array("B")), array("d")
    for row in track(read_rows(path, encoding), f"Reading {path}"):
        for side, (phrase, ids) in enumerate([(row.source, source_ids), (row.target, target_ids)]):
            if len(phrase) > LONGEST_PHRASE:
                raise InputError(f"a phrase has over {LONGEST_PHRASE} words", path, row.line)
            words[side].extend(map(ids.__getitem__, phrase))
            lengths[side].append(len(phrase))
        scores.extend(row.scores)
    if not (size := len(lengths[0])):
        raise InputError("the table is empty", path)
    source, target = (
        Phrases(np.asarray(ids), offsets_of(np.asarray(length))[:-1], np.asarray(length))
        for ids, length in zip(words, lengths, strict=True)
    )
    logs = np.log(np.maximum(scores, np.exp(LOG_FLOOR))).astype(np.float32).reshape(size, -1)
    no_model = np.zeros((1, 2 * ORIENTATIONS), np.float32)
    return Entries(source, target, logs, np.zeros(size, np.int32), no_model)


def write_table(
    table: PhraseTable,
    source: Vocabulary,
    target: Vocabulary,
    path: StrPath,
    reordering: StrPath | None = None,
) -> None:
    """Write plain text, with source phrases in the order that Moses' binarisers need."""
    source_words, target_words = (
        np.array([escape(word) for word in side.words()], object) for side in (source, target)
    )
    entries = table_entries(table)
    entries = entries.take(_line_order(entries.source, source_words))

    def rows(chosen: Entries, *, orientations: bool) -> Iterator[tuple[str, str, list[float]]]:
        for start in range(0, len(chosen.scores), ROWS_AT_ONCE):
            part = chosen.take(np.arange(start, min(start + ROWS_AT_ONCE, len(chosen.scores))))
            logs = part.reordering[part.reordering_row] if orientations else part.scores
            yield from zip(
                _texts(part.source, source_words),
                _texts(part.target, target_words),
                np.exp(logs, dtype=np.float64).tolist(),
                strict=True,
            )

    lines = rows(entries, orientations=False)
    write_rows(path, track(lines, f"Writing {path}", len(entries.scores)))
    if reordering is not None:
        modelled = np.flatnonzero(
            np.count_nonzero(entries.reordering, axis=1)[entries.reordering_row]
        )
        lines = rows(entries.take(modelled), orientations=True)
        write_rows(reordering, track(lines, f"Writing {reordering}", len(modelled)))


def _texts(phrases: Phrases, spellings: np.ndarray) -> list[str]:
    words = spellings[phrases.words[ranges(phrases.start, phrases.length)]].tolist()
    ends = offsets_of(phrases.length).tolist()
    return [" ".join(words[start:end]) for start, end in pairwise(ends)]


def _line_order(phrases: Phrases, spellings: np.ndarray) -> np.ndarray:
    """The order of `LC_ALL=C sort` on `phrase |||`, found from the last word to the first."""
    keys = [f"{word} " for word in spellings] + ["||| "]
    ranks = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
    tails = np.zeros(len(phrases.start), np.int64)
    for position in reversed(range(int(phrases.length.max(initial=0)))):
        words = phrases.words.take(phrases.start + position, mode="clip")
        heads = np.where(phrases.length > position, ranks[words], ranks[-1])
        tails = np.unique(pack(heads, tails), return_inverse=True)[1]
    return np.argsort(tails, kind="stable")
