"""Lines of cells: which separator a file uses, and whether its quotes are syntax or text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from clir import limits
from clir.errors import InputError
from clir.formats.lines import Lines

Rows = Iterator[tuple[int, list[str]]]

TAB = "\t"
SPACES = " "  # any run of white space, as in TREC files
CSV_SEPARATORS = ";,|"

_QUOTED = r'"(?:[^"]++|"")*+'
_TSV_CELL = re.compile(rf'({_QUOTED}"|[^"\t\n]*+)[\t\n]')

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


def take_sample(lines: Lines) -> list[tuple[int, str]]:
    """The next thousand lines, or fewer if they are long."""
    sample, size = [], 0
    for number, line in lines:
        sample.append((number, line))
        size += len(line)
        if len(sample) == 1000 or size > 2**20:
            break
    return sample


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line taken alone, for looking at a file before reading it."""
    if separator == SPACES:
        return line.split()
    if separator == TAB:
        return [cell.strip().strip('"') for cell in line.split(TAB)]
    reader = csv.reader([line.replace("\r", " ")], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(reader)]


def choose_separator(lines: list[str], *, keyed: bool, least: int = 2) -> str:
    """The separator of a table with no header and at `least` so many columns.

    In a `keyed` table the first cell is an id.
    """
    if 2 * sum(TAB in line for line in lines) >= len(lines):
        return TAB

    def fit(separator: str) -> float:
        rows = [row for line in lines if len(row := split_line(line, separator)) >= least]
        if keyed:
            ids = [row[0] for row in rows if len(row[0].split()) == 1]
            clean = [id for id in ids if not set(id) & set(CSV_SEPARATORS)]
            return (len(ids) + len(clean) / 100) / len(lines)
        # Plain prose has commas too, but not the same number in every line.
        share = max(Counter(map(len, rows)).values(), default=0) / len(lines)
        return share if share > 0.9 or len(lines) - share * len(lines) <= 1 else 0

    best = max(CSV_SEPARATORS, key=fit)
    return best if fit(best) > 0.5 else TAB


def split_rows(lines: Lines, separator: str, name: str) -> Rows:
    """The cells of each row, with the number of its first line. Cells are not stripped."""
    if separator == SPACES:
        yield from ((number, line.split()) for number, line in lines)
    elif separator != TAB:
        yield from _quoted_rows(lines, separator, name)
    else:
        for number, line in lines:
            if '"' in line:
                sample = take_sample(chain([(number, line)], lines))
                lines = chain(sample, lines)
                if _quotes_are_syntax([line for _, line in sample]):
                    yield from _quoted_rows(lines, TAB, name)
                    return
                break
            yield number, line.split(TAB)
        for number, line in lines:
            yield number, line.split(TAB)


def _quotes_are_syntax(lines: list[str]) -> bool:
    """Whether a spreadsheet wrote these lines of TSV. In a corpus, a quote is just a character."""
    text = "\n".join(lines) + "\n"
    cells, end = [], 0
    while match := _TSV_CELL.match(text, end):
        cells.append(match[1])
        end = match.end()
    if end < len(text) and not re.fullmatch(_QUOTED, text[end:]):  # the sample may end in a cell
        return False
    quoted = [cell[1:-1] for cell in cells if cell.startswith('"')]
    bare = [cell for cell in cells if cell.strip() and not cell.startswith('"')]
    ragged = len({line.count(TAB) for line in lines if line.strip()}) > 1
    if any('"' in cell or (ragged and (TAB in cell or "\n" in cell)) for cell in quoted):
        return True
    if len(quoted) < 3:
        return False
    every_text_quoted = all(re.fullmatch(r"[-+.\d]+|`+\w*", cell) for cell in bare)
    just_commas_quoted = all("," in c for c in quoted) and not any("," in c for c in bare)
    return every_text_quoted or just_commas_quoted


def _quoted_rows(lines: Lines, separator: str, name: str) -> Rows:
    first = size = 0

    def feed() -> Iterator[str]:
        nonlocal first, size
        for number, line in lines:
            first, size = first or number, size + len(line)
            if size > limits.LINE_BYTES:
                raise csv.Error
            yield line.replace("\r", " ").rstrip(" ") + "\n"

    try:
        for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
            yield first, cells
            first = size = 0
    except csv.Error:
        problem = "a quoted cell is not closed, or has a quote inside that is not doubled"
        raise InputError(problem, name, first) from None
