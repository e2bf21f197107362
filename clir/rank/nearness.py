"""Where a query's terms stand in each candidate: in the title, early, and near each other."""

from typing import NamedTuple

import numpy as np

from clir.jit import kernel
from clir.retrieval import TermSequences

OPENING = 20  # terms at the start of the text
NARROW, WIDE = 5, 20  # windows, in terms
# The rows of `Placement.signals`.
SIGNALS = ("phrases", "title_phrases", "narrow", "wide", "closeness", "first_match")
_PHRASES, _TITLE_PHRASES, _NARROW, _WIDE, _CLOSENESS, _FIRST_MATCH = range(len(SIGNALS))
_STRONG = 0.4
_HALF_CLOSENESS = 0.3
_HALF_POSITION = 10


class Sought(NamedTuple):
    """The query's terms are columns. A phrase is two of them, as `first × columns + second`."""

    concepts: np.ndarray  # for each column: the concept that it stands for, or -1
    strengths: np.ndarray  # for each column: how far, from 0 to 1
    importance: np.ndarray  # for each concept
    phrases: np.ndarray  # sorted
    phrase_weights: np.ndarray


class Placement(NamedTuple):
    """The first three count each column's term in each candidate."""

    anywhere: np.ndarray
    in_title: np.ndarray
    in_opening: np.ndarray
    signals: np.ndarray


def place(sequences: TermSequences, columns: np.ndarray, sought: Sought) -> Placement:
    """`columns` has, for each term of the sequences, its column in the query or -1."""
    count = len(sequences.title_sizes)
    anywhere, in_title, in_opening = np.zeros((3, count, len(sought.concepts)))
    found = Placement(anywhere, in_title, in_opening, np.zeros((len(SIGNALS), count)))
    _count(sequences, columns, sought, found)
    if sequences.ordered:
        _windows(sequences, columns, sought, found.signals)
    return found


@kernel
def _count(sequences: TermSequences, columns: np.ndarray, sought: Sought, found: Placement) -> None:
    """A phrase that occurs n times adds n / (n + 1) of its weight."""
    seen, holder = np.zeros(len(sought.phrases)), np.full(len(sought.phrases), -1)
    for document, title in enumerate(sequences.title_sizes):
        start = sequences.offsets[document]
        for position in range(sequences.offsets[document + 1] - start):
            column = columns[start + position]
            if column < 0:
                continue
            found.anywhere[document, column] += 1
            if not sequences.ordered:
                continue
            found.in_title[document, column] += position < title
            found.in_opening[document, column] += title <= position < title + OPENING
            if position == 0 or position == title or columns[start + position - 1] < 0:
                continue
            pair = columns[start + position - 1] * len(sought.concepts) + column
            phrase = np.searchsorted(sought.phrases, pair)
            if phrase < len(seen) and sought.phrases[phrase] == pair:
                times = seen[phrase] + 1 if holder[phrase] == document else 1.0
                seen[phrase], holder[phrase], weight = (
                    times,
                    document,
                    sought.phrase_weights[phrase],
                )
                found.signals[_PHRASES, document] += weight / (times * (times + 1))
                found.signals[_TITLE_PHRASES, document] += weight * (
                    position < title and times == 1
                )


@kernel
def _windows(
    sequences: TermSequences, columns: np.ndarray, sought: Sought, signals: np.ndarray
) -> None:
    """The most importance that one window holds, and closeness after Büttcher et al. (2006).

    Each match looks back over the window for the last match of every other concept.
    """
    importance = sought.importance
    closeness, met_from = np.zeros(len(importance)), np.full(len(importance), -1)
    matches = np.empty(len(columns), np.int64)
    for document, title in enumerate(sequences.title_sizes):
        start = sequences.offsets[document]
        count = 0
        for at in range(start, sequences.offsets[document + 1]):
            if columns[at] < 0 or sought.concepts[columns[at]] < 0:
                continue
            concept, strength = sought.concepts[columns[at]], sought.strengths[columns[at]]
            if at - start >= title and strength > _STRONG and not signals[_FIRST_MATCH, document]:
                signals[_FIRST_MATCH, document] = 1 / (1 + (at - start - title) / _HALF_POSITION)
            narrow = wide = importance[concept] * strength
            met_from[concept] = at
            for earlier in range(count - 1, -1, -1):
                gap, column = at - matches[earlier], columns[matches[earlier]]
                if gap > WIDE:
                    break
                other = sought.concepts[column]
                if met_from[other] != at:
                    met_from[other], held = at, importance[other] * sought.strengths[column]
                    wide += held
                    narrow += held * (gap <= NARROW)
                    decay = strength / (gap * np.sqrt(gap))
                    closeness[concept] += decay * held
                    closeness[other] += decay * sought.strengths[column] * importance[concept]
            matches[count] = at
            count += 1
            signals[_NARROW, document] = max(signals[_NARROW, document], narrow)
            signals[_WIDE, document] = max(signals[_WIDE, document], wide)
        for concept in range(len(importance)):
            saturated = closeness[concept] / (closeness[concept] + _HALF_CLOSENESS)
            signals[_CLOSENESS, document] += importance[concept] * saturated
            closeness[concept] = 0
