"""Boolean clauses, as a mask over the rows."""

from collections.abc import Callable, Iterable

import numpy as np

from clir.index.layout import Postings
from clir.query import Clause, Condition


def allowed_rows(
    clauses: Iterable[Clause], index: Postings, number_of: Callable[[str], int]
) -> np.ndarray:
    """True for each document that meets at least one clause."""
    documents = index.segment_starts[-1]

    def has_any(terms: frozenset[str]) -> np.ndarray:
        mask = np.zeros(documents, np.bool_)
        for number in set(map(number_of, terms)) - {-1}:
            for run in range(index.list_runs[2 * number], index.list_runs[2 * number + 1]):
                rows = index.rows[index.run_starts[run] :][: index.run_sizes[run]]
                segment = mask[index.segment_starts[index.run_segments[run]] :]
                segment.put(rows, True)
        return mask

    def meets(condition: Condition) -> np.ndarray:
        mask = np.ones(documents, np.bool_)
        for terms in set(condition):
            mask &= has_any(terms)
        return mask

    allowed = np.zeros(documents, np.bool_)
    for clause in set(clauses):
        mask = meets(clause.required)
        for condition in clause.excluded:
            mask &= ~meets(condition)
        allowed |= mask
    return allowed
