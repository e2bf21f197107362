"""Tables as people save them: any separator, a header or none, a title above, empty rows."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import chain

from clir.formats.delimited import (
    CSV_SEPARATORS,
    SPACES,
    TAB,
    Rows,
    choose_separator,
    split_line,
    split_rows,
    take_sample,
)
from clir.formats.lines import Text, shown
from clir.runtime.progress import log

HEADER_WITHIN = 12  # lines
_FENCE = re.compile(r"```\w*\s*")
_DECORATION = re.compile(r'```\w*\s*|"?sep=."?\s*')


def field_key(name: str) -> str:
    """A field's name without case or punctuation: `Doc ID`, `doc_id` and `docid` are one."""
    return re.sub(r"[\W_]+", "", name.lower())


def find_column(header: Sequence[str], names: Sequence[str]) -> int | None:
    """The column with the earliest of these names."""
    return next((header.index(name) for name in names if name in header), None)


def is_keyed_header(keys: list[str], ids: Collection[str], texts: Collection[str]) -> bool:
    """Whether these name an id column and a text column. The latter may have any short name."""
    names = [key for key in keys if key]
    plausible = all(len(name) < 20 and name.isalpha() for name in names)
    known = plausible or any(name in texts for name in names)
    return len(names) > 1 and known and any(name in ids for name in names)


class Sheet:
    """A table: its `header` as field keys (or None), then `rows()` or raw `lines`, once."""

    def __init__(
        self,
        text: Text,
        is_header: Callable[[list[str]], bool],
        *,
        keyed: bool = True,
        spaces: bool = False,
    ) -> None:
        """In a `keyed` table rows start with an id. With `spaces`, spaces may separate cells."""
        self.text = text
        rest = text.lines()
        sample = take_sample(rest)
        fenced = bool(sample and _FENCE.fullmatch(sample[0][1]))
        if fenced:
            rest = ((number, line) for number, line in rest if not _FENCE.fullmatch(line))
            sample = [(number, line) for number, line in sample if not _FENCE.fullmatch(line)]
        while sample and (_DECORATION.fullmatch(sample[0][1]) or not sample[0][1].strip()):
            del sample[0]
        lines = [line[:100_000] for _, line in sample[:100]]
        self.header: list[str] | None = None
        self.names: list[str] = []  # the header as it is written
        skipped = self._find_header(lines, is_header, spaces, sample)
        if self.header is None:
            filled = [x for x in lines if x.strip(f" \t{CSV_SEPARATORS}") and x[:2] != "# "]
            spaced = spaces and _is_spaced(filled)
            least = 3 if spaces else 2
            self.separator = (
                SPACES if spaced else choose_separator(filled, keyed=keyed, least=least)
            )
            skipped = self._title_length(lines, keyed)
        if skipped > (self.header is not None):
            log.info("%s: skipped the title above the table, %s", text.name, shown(lines[0]))
        rows = (split_line(line, self.separator) for line in lines[skipped:])
        self.sample = [row for row in rows if any(row)]
        self.first_line = sample[skipped][0] if skipped < len(sample) else None
        self.lines = chain(sample[skipped:], rest)

    def rows(self) -> Rows:
        """Rows that hold anything. A repeat of the header, where files were joined, is dropped."""
        header = self.names
        for number, cells in split_rows(self.lines, self.separator, self.text.name):
            if cells and (cells[0].strip() or "".join(cells).strip()) and cells != header:
                yield number, cells

    def fitted(self, cells: list[str], line: int, text_columns: Collection[int]) -> list[str]:
        """The row at the header's width. Only a text in the last column may hold separators."""
        header = self.header or []
        width = max(column for column, key in enumerate(header) if key) + 1
        if len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip()):
            return cells
        if len(cells) > width and width - 1 in text_columns:
            glue = " " if self.separator == TAB else f"{self.separator} "
            return [*cells[: width - 1], glue.join(filter(None, cells[width - 1 :]))]
        if len(cells) > width and len(header) > width:  # a column with no name
            return cells
        raise self.text.error(f"expected {width} cells as in the header, found {len(cells)}", line)

    def refuse_unknown_header(self, columns: str) -> None:
        """Stop at a first row that looks like a header, rather than take it for data."""
        if self.header is None and len(self.sample) > 2:
            first, *others = self.sample
            short = all(re.fullmatch(r"[^\d\s]*( [^\d\s]+)?", cell) for cell in first)
            if len(first) > 1 and short and all(re.search(r"\d", row[0]) for row in others):
                problem = f"{shown(' '.join(first))} looks like a header; name the columns"
                raise self.text.error(f"{problem} {columns}", self.first_line)

    def _find_header(
        self,
        lines: list[str],
        is_header: Callable[[list[str]], bool],
        spaces: bool,
        sample: list[tuple[int, str]],
    ) -> int:
        """Set the header and its separator, if there is one, and count the lines up to it."""
        for place, line in enumerate(lines[:HEADER_WITHIN]):
            for separator in TAB if TAB in line else CSV_SEPARATORS + SPACES * spaces:
                cells = split_line(line, separator)
                if not is_header(keys := [field_key(cell) for cell in cells]):
                    continue
                above = [split_line(line, separator) for line in lines[:place]]
                if _is_preamble(above, sum(map(bool, keys))):
                    self.header, self.separator, self.names = keys, separator, cells
                    return place + 1
                if place == 1 and not re.search(r"\d", lines[0]):
                    problem = "this looks like the header; delete the row above it"
                    raise self.text.error(problem, sample[place][0])
        return 0

    def _title_length(self, lines: list[str], keyed: bool) -> int:
        """How many title lines precede a table without a header.

        They are comments, or lines that cannot be rows and are followed by an empty line.
        """
        rows = [split_line(line, self.separator) for line in lines]
        length = 0
        for place, cells in enumerate(rows[:HEADER_WITHIN]):
            if not any(cells):
                length = place
                break
            if lines[place].startswith("# ") and (keyed or not any(cells[1:])):
                length += length == place
                continue
            if self.separator == SPACES:
                is_label = not any(re.fullmatch(r"-?\d{1,3}(\.\d*)?", cell) for cell in cells)
            else:
                is_label = len(cells) == 1 or (keyed and (" " in cells[0] or ":" in cells[0][-1:]))
            if not is_label or re.match(r"\S*\d", cells[0]):
                break
        return length if any(len(cells) > 1 for cells in rows[length:]) else 0


def _is_spaced(lines: list[str]) -> bool:
    def is_spaced(row: list[str]) -> bool:
        return len(row) > 2 and (row[1] in ("0", "Q0") or not row[0].endswith((",", ";", '"')))

    return 2 * sum(is_spaced(line.split()) for line in lines) >= len(lines)


def _is_preamble(rows: list[list[str]], width: int) -> bool:
    def is_note(cells: list[str]) -> bool:
        return sum(map(bool, cells)) < width or cells[0].endswith(":") or cells[0][:1] == "#"

    set_apart = (
        bool(rows) and not any(rows[-1]) and not any(re.search(r"\d", r[0]) for r in rows if r)
    )
    return set_apart or all(map(is_note, rows))
