"""Relevance judgments, in TREC's and BEIR's layouts."""

from functools import lru_cache

from clir import limits
from clir.errors import InputError
from clir.formats.beir import qrels_files
from clir.formats.delimited import Rows
from clir.formats.lines import open_text
from clir.formats.scored import Scored, gather, scored_rows
from clir.formats.sheet import Sheet
from clir.runtime.files import StrPath

Qrels = dict[str, dict[str, int]]


def read_qrels(path: StrPath, encoding: str = "utf-8", *, split: str | None = None) -> Qrels:
    """The grade of each judged document, by topic. `split` chooses within a BEIR collection."""
    qrels: Qrels = {}
    kind = f"a grade: a whole number of at most {limits.GRADE:,}"
    for source in qrels_files(path, split):
        with open_text(source, encoding) as text:
            gather(scored_rows(text, _trec_rows), _grade, kind, text, qrels)
    if not qrels:
        raise InputError("holds no judgments", path)
    return qrels


@lru_cache(maxsize=100)
def _grade(cell: str) -> int:
    value = float(cell)
    if not (value.is_integer() and abs(value) <= limits.GRADE):
        raise ValueError
    return int(value)


def _trec_rows(sheet: Sheet, rows: Rows) -> Scored:
    # Three columns are BEIR's without the header, unless the second is TREC's iteration.
    sample = [[*filter(None, row)] for row in sheet.sample if not row[0].startswith("#")]
    short = all(len(row) == 3 for row in sample) and any(r[1] not in ("0", "Q0") for r in sample)
    width = 3 if short else 4
    for line, cells in rows:
        if len(cells) != width:
            columns = "topic, document, grade" if short else "topic, iteration, document, grade"
            hint = "; is this a run?" if len(cells) == 6 else ""
            problem = f"expected {width} columns ({columns}), found {len(cells)}{hint}"
            raise sheet.text.error(problem, line)
        yield line, cells[0], cells[-2], cells[-1]
