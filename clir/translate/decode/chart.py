"""The options that the search may use, span by span, and the future score estimates."""

from typing import NamedTuple

import numpy as np

from clir.jit import kernel
from clir.translate.decode.options import OPERATOR
from clir.translate.table import MONOTONE

# The span's options are ranked[first:stop], most promising first.
SPAN = np.dtype([(name, np.int64) for name in ("start", "end", "first", "stop")])


class Chart(NamedTuple):
    options: np.ndarray
    words: np.ndarray
    ranked: np.ndarray
    spans: np.ndarray  # in order of their ends
    hole: np.ndarray  # hole[start, width]: the best estimated score for translating these words
    tail: np.ndarray  # tail[start]: the same, to the end of the sentence
    wall: np.ndarray  # wall[start]: the first operator from here on, or the sentence's length


def build_chart(
    options: np.ndarray, words: np.ndarray, length: int, distortion_limit: int, variants: int
) -> Chart:
    """Keep each table's best options, at most `variants` of them with one key."""
    order = np.lexsort((options["cost"], options["group"]))
    ranked = np.empty(len(options), np.int64)
    spans = np.empty(len(options), SPAN)
    chart = Chart(
        options,
        words,
        ranked,
        spans[: _select(options, order, variants, ranked, spans)],
        np.empty((length + 1, distortion_limit + 1)),
        np.empty(length + 1),
        np.empty(length + 1, np.int64),
    )
    _estimate_future(chart)
    return chart


@kernel
def promise(option: np.record, orientation: int) -> float:
    """An option's estimated score, with its language model score taken out of context."""
    return option.backward[orientation] + option.forward[MONOTONE] - option.cost


@kernel
def _select(
    options: np.ndarray, order: np.ndarray, variants: int, ranked: np.ndarray, spans: np.ndarray
) -> int:
    count = kept = kept_of_group = 0
    group = -1
    for index in order:
        option = options[index]
        if option.group != group:
            group, kept_of_group = option.group, 0
        if kept_of_group == option.limit:
            continue
        if count == 0 or (spans[count - 1].start, spans[count - 1].end) != (
            option.start,
            option.end,
        ):
            span = spans[count]
            span.start, span.end, span.first = option.start, option.end, kept
            count += 1
        span = spans[count - 1]
        alike = 0
        for place in range(span.first, kept):
            other = options[ranked[place]]
            alike += other.key == option.key and other.group == group
        if alike >= variants:
            continue
        place = kept
        while place > span.first and (
            promise(options[ranked[place - 1]], MONOTONE) < promise(option, MONOTONE)
        ):
            ranked[place] = ranked[place - 1]
            place -= 1
        ranked[place] = index
        kept += 1
        kept_of_group += 1
        span.stop = kept
    return count


@kernel
def _estimate_future(chart: Chart) -> None:
    """best(s, e) = max over the spans (m, e) of best(s, m) + the span's best promise.

    A hole, or untranslated gap, is no wider than the distortion limit, so the time is linear.
    """
    hole, tail, wall = chart.hole, chart.tail, chart.wall
    length, widest = len(tail) - 1, hole.shape[1] - 1
    for start in range(length + 1):
        for width in range(widest + 1):
            hole[start, width] = -np.inf if width else 0.0
        tail[start], wall[start] = -np.inf, length
    for span in chart.spans:
        best = promise(chart.options[chart.ranked[span.first]], MONOTONE)
        for start in range(max(0, span.end - widest), span.start + 1):
            through = hole[start, span.start - start] + best
            hole[start, span.end - start] = max(hole[start, span.end - start], through)
    tail[length] = 0.0
    for number in range(len(chart.spans) - 1, -1, -1):
        span = chart.spans[number]
        option = chart.options[chart.ranked[span.first]]
        tail[span.start] = max(tail[span.start], promise(option, MONOTONE) + tail[span.end])
        wall[span.start] = span.start if option.column == OPERATOR else wall[span.end]
