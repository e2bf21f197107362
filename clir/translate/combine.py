"""Phrase tables mixed and pruned. The tables must share their two vocabularies.

The other two ways to combine need no code here. To concatenate, extract one table from
`Corpus.join` and `Alignment.join`. For a log-linear mixture, give the system several tables.
"""

from collections.abc import Sequence

import numpy as np

from clir.errors import InputError
from clir.translate.align.symmetrize import Alignment
from clir.translate.arrays import Phrases, best_within
from clir.translate.corpus import Corpus
from clir.translate.phrases.extract import BOUNDARY, aligned_text, find_occurrences
from clir.translate.table import (
    DIRECT_PHRASE,
    LOG_FLOOR,
    Entries,
    PhraseTable,
    build_table,
    option_nodes,
    options_of,
    pair_numbers,
    table_entries,
    target_of,
)

FITTING_ROUNDS = 200


def interpolate(
    tables: Sequence[PhraseTable], weights: np.ndarray | Sequence[float]
) -> PhraseTable:
    """Each score becomes Σ weight × probability, with 0 from a table that lacks the pair.

    `weights` has a number for each table, or a row with one for each score; they are scaled to sum
    to 1. A pair keeps the reordering scores of the table that gives it most p(e|f).
    """
    shares = np.array(weights, float).reshape(len(weights), -1)
    if len(shares) != len(tables) or not (shares > 0).all():
        raise InputError(f"interpolation needs a positive weight for each of {len(tables)} tables")
    parts = [table_entries(table) for table in tables]
    numbers, count = pair_numbers(parts)
    mixed = np.full((count, tables[0].scores.shape[1]), -np.inf, np.float32)
    weighted = []
    for part, pairs, share in zip(parts, numbers, shares / shares.sum(axis=0), strict=True):
        weighted.append(part._replace(scores=part.scores + np.log(share, dtype=np.float32)))
        mixed[pairs] = np.logaddexp(mixed[pairs], weighted[-1].scores)
    rows = Entries.join(weighted)
    chosen = rows.take(best_within(np.concatenate(numbers), rows.scores[:, DIRECT_PHRASE], 1))
    return build_table(chosen._replace(scores=np.maximum(mixed, LOG_FLOOR)))


def fit_weights(
    tables: Sequence[PhraseTable], corpus: Corpus, alignment: Alignment, length: int = 7
) -> np.ndarray:
    """The weights [table, score] that minimise the perplexity of a development set's phrase pairs.

    This is Sennrich's (2012) objective, reached by EM. Each table is credited with one more pair,
    so none is lost. Align the set with `align(corpus, lexicon)`.
    """
    text = aligned_text(corpus, alignment)
    sources, targets = text.source["word"], text.target["word"]
    found = find_occurrences(text, np.flatnonzero(sources != BOUNDARY).astype(np.int32), length)
    source = Phrases(sources, found["source_start"], found["source_length"])
    target = Phrases(targets, found["target_start"], found["target_length"])
    probabilities = np.stack([_probabilities(table, source, target) for table in tables], axis=1)
    probabilities = probabilities[probabilities.any(axis=(1, 2))]
    weights = np.full(probabilities.shape[1:], 1 / len(tables))
    for _ in range(FITTING_ROUNDS):
        joint = probabilities * weights
        credit = 1 + (joint / joint.sum(axis=1, keepdims=True)).sum(axis=0)
        weights = credit / credit.sum(axis=0)
    return weights


def _probabilities(table: PhraseTable, source: Phrases, target: Phrases) -> np.ndarray:
    logs = np.full((len(source.start), table.scores.shape[1]), -np.inf)
    known: dict[bytes, dict[bytes, int]] = {}
    for row in range(len(logs)):
        words = source.at(row)
        if (key := words.tobytes()) not in known:
            known[key] = {target_of(table, o).tobytes(): o for o in options_of(table, words)}
        if (option := known[key].get(target.at(row).tobytes())) is not None:
            logs[row] = table.scores[option]
    return np.exp(logs)


def prune(table: PhraseTable, options: int = 20, threshold: float = 0.0) -> PhraseTable:
    """Keep a source phrase's first `options`, less any whose p(e|f) is under `threshold`.

    Its best option always stays, so that pruning makes no word unknown.
    """
    if options < 1 or not 0 <= threshold <= 1:
        raise InputError("pruning needs at least 1 option and a threshold from 0 to 1")
    rank = np.arange(len(table.scores)) - table.first_option[option_nodes(table)]
    likely = np.exp(table.scores[:, DIRECT_PHRASE]) >= threshold
    kept = np.flatnonzero((rank == 0) | (rank < options) & likely)
    return build_table(table_entries(table).take(kept))
