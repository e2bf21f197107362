"""The arrays of an index.

A document has a *row*, its place in the order of indexing, and a *key*, its place among the sorted
ids. A term has a *serial*, given when first seen, and a *number*, its place among the sorted terms.
Callers see keys and numbers only, so no result depends on the order of indexing.

    ids, terms, words     sorted strings                               strings.py
    keys, rows            row -> key and key -> row
    numbers               serial -> number
    lengths               row -> count of terms
    posting_*, run_*      see `Postings`
    forward               row -> serials in order                      forward.py
    title_sizes           row -> how many of them are the title's
    stored                row -> title and text                        store.py
"""

from typing import NamedTuple

import numpy as np

from clir.artefact import Artefact, Kind
from clir.errors import ArtefactError
from clir.text.analyzer import Analyzer
from clir.text.normalize import SNOWBALL

KIND = Kind("index", 2)
# A fact of an upgraded index: its old checksum, by which document vectors still know it.
UPGRADED_FROM = "upgraded_from"

SEGMENT_ROWS = 2**16
# A posting holds one byte of a frequency. The few frequencies that need a second byte have it in a
# second list, which scores as an alternative of the term with the weight 256.
FREQUENCY_BASE = 2**8
MAX_FREQUENCY = FREQUENCY_BASE**2 - 1


class Postings(NamedTuple):
    """Rows are cut into segments, whose scores fit in the processor's cache.

    Term t has two lists: 2t for the low bytes of its frequencies, and 2t + 1 for the high bytes
    that are not 0. A *run* is the part of a list in one segment, by rising row. List i has the runs
    `list_runs[i]` to `list_runs[i + 1]`, by rising segment.
    """

    rows: np.ndarray  # uint16, counted from the start of the segment
    frequencies: np.ndarray  # uint8
    segment_starts: np.ndarray  # int64 rows, and one more for the end
    list_runs: np.ndarray  # int64
    run_segments: np.ndarray  # int32
    run_starts: np.ndarray  # int64 places in `rows` and `frequencies`
    run_sizes: np.ndarray  # int32

    @staticmethod
    def of(artefact: Artefact) -> "Postings":
        rows, frequencies = artefact["posting_rows"], artefact["posting_frequencies"]
        directory = (artefact[name] for name in Postings._fields[2:])
        return Postings(rows.view(np.uint16), frequencies, *directory)


def analyzer_of(artefact: Artefact) -> Analyzer:
    """The analyzer that built an index. One that stems differently would miss words silently."""
    if (built_with := artefact.settings.get("snowball")) != SNOWBALL:
        problem = f"stemmed by Snowball {built_with}, but {SNOWBALL} is installed; rebuild it"
        raise ArtefactError(problem, artefact.path)
    return Analyzer(artefact.settings["language"])
