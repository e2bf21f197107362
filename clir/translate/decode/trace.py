"""The words, alignment and unweighted feature values of the best paths."""

from typing import NamedTuple

import numpy as np

from clir.jit import uncounted_kernel
from clir.translate.decode.chart import Chart
from clir.translate.decode.features import (
    BACKWARD,
    DISTORTION,
    FIRST_MODEL,
    FORWARD,
    LAST,
    PHRASE_PENALTY,
    WORD_PENALTY,
)
from clir.translate.decode.lattice import NONE, Lattice
from clir.translate.decode.options import OPERATOR, Models, read_option


class Traces(NamedTuple):
    """`words` and `alignment` hold the paths one after another."""

    words: np.ndarray
    alignment: np.ndarray
    values: np.ndarray  # values[path, column]


@uncounted_kernel
def trace(
    chart: Chart,
    lattice: Lattice,
    steps: np.ndarray,
    firsts: np.ndarray,
    models: Models,
    out: Traces,
) -> None:
    words = phrases = 0
    for path in range(len(firsts)):
        step, values = firsts[path], out.values[path]
        source_end = target_end = 0
        while True:
            arc = lattice.arcs[step.arc]
            option = chart.options[arc.option]
            for place in range(option.length):
                out.words[words + place] = chart.words[option.first + place]
            row = out.alignment[phrases]
            row[0], row[1] = option.start, option.end - 1
            row[2], row[3] = target_end, target_end + option.length - 1

            values[DISTORTION] -= abs(option.start - source_end)
            if option.column != OPERATOR:
                values[WORD_PENALTY] -= option.length
                values[PHRASE_PENALTY] += 1
            for place in range(option.size):
                values[option.column + place] += option.scores[place]
            for number in range(lattice.states.shape[1]):
                state = np.int64(lattice.states[arc.tail, number])
                value, _ = read_option(
                    models[number], state, option, chart.words, step.rest == NONE
                )
                values[FIRST_MODEL + number] += value
            values[BACKWARD + arc.orientation] += option.reordering[arc.orientation]

            source_end, target_end = option.end, target_end + option.length
            words, phrases = words + option.length, phrases + 1
            if step.rest == NONE:
                break
            step = steps[step.rest]
            following = lattice.arcs[step.arc].orientation
            values[FORWARD + following] += option.reordering[LAST + following]
