"""One sentence through the decoder's stages: options, chart, search, n best."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from clir.translate.decode.chart import build_chart
from clir.translate.decode.gather import UNLIMITED, Extra, gather
from clir.translate.decode.model import DecoderModel
from clir.translate.decode.nbest import best_paths
from clir.translate.decode.options import assign_keys, weigh
from clir.translate.decode.search import search
from clir.translate.decode.term_keys import term_keys
from clir.translate.decode.trace import Traces, trace

# At most this many options of a span may share a bag of terms, which leaves room for other bags.
VARIANTS = 5
# Up to this n, the beam does not depend on n. A larger n widens the beam for short inputs.
USUAL_NBEST = 100
_NO_KEYS = np.empty(0, np.uint64)
Items = TypeVar("Items", list[str], np.ndarray)


class Decoded(NamedTuple):
    """The lists and `values` have one entry for each hypothesis, best first."""

    words: list[list[str]]
    scores: list[float]
    values: np.ndarray
    alignments: list[np.ndarray]
    known: list[bool]


def decode(
    model: DecoderModel,
    weights: np.ndarray,
    tokens: Sequence[str],
    extras: Sequence[Extra],
    n: int,
    beam: int,
    as_bags: bool,
) -> Decoded:
    """The n best hypotheses that differ as strings or, if `as_bags`, as bags of index terms."""
    options, words, novel, known = gather(model, tokens, extras)
    models, model_count = model.padded_models, len(model.language_models)
    weigh(options, words, models, model_count, weights)
    novel_keys = term_keys(novel, model.target_language) if novel and as_bags else _NO_KEYS
    assign_keys(options, words, model.term_keys, novel_keys, as_bags)
    variants = VARIANTS if as_bags else UNLIMITED
    chart = build_chart(options, words, len(tokens), model.distortion_limit, variants)
    beam = max(beam, beam * n // (USUAL_NBEST * len(tokens)))
    lattice = search(chart, models, model_count, weights, beam)
    steps, firsts = best_paths(lattice, options, n)

    lengths, phrases = firsts["words"].tolist(), firsts["phrases"].tolist()
    traces = Traces(
        np.empty(sum(lengths), np.int32),
        np.empty((sum(phrases), 4), np.int32),
        np.zeros((len(firsts), len(weights))),
    )
    trace(chart, lattice, steps, firsts, models, traces)
    ids, size = traces.words.tolist(), len(model.target)
    spellings = {i: model.target.word(i) if i < size else novel[i - size] for i in set(ids)}
    return Decoded(
        _cut([spellings[i] for i in ids], lengths),
        firsts["score"].tolist(),
        traces.values,
        _cut(traces.alignment, phrases),
        known,
    )


def _cut(items: Items, sizes: list[int]) -> list[Items]:
    return [items[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
