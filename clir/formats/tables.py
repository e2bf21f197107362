"""Tables for reports. Whatever a cell holds stays text: never a formula, a link or a command.

Each function takes a header and rows, and returns the whole table. Cells are printed with `str`,
so round numbers first. Columns of numbers are aligned to the right.
"""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Rows = Iterable[Sequence[object]]

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?%?|[-–]?")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as arguments of the line break before it.
        "[": "{[}",
        "*": "{*}",
    }
)


def to_csv(header: Sequence[object], rows: Rows) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        map(_no_formula, row) for row in _cells(header, rows)
    )
    return out.getvalue()


def to_markdown(header: Sequence[object], rows: Rows) -> str:
    table = [[_MARKDOWN.sub(r"\\\g<0>", cell) for cell in row] for row in _cells(header, rows)]
    first, *rest = _padded(table, least=3)
    rule = [
        "-" * (len(cell) - 1) + (":" if numeric else "-")
        for cell, numeric in zip(first, _numeric(table), strict=True)
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in (first, rule, *rest))


def to_latex(header: Sequence[object], rows: Rows) -> str:
    """A `tabular` that needs no package."""
    table = _cells(header, rows)
    columns = "".join("r" if numeric else "l" for numeric in _numeric(table))
    first, *rest = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in table)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", first, r"\hline", *rest, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def to_text(header: Sequence[object], rows: Rows) -> str:
    """Aligned columns for a terminal."""
    return "".join("  ".join(row).rstrip() + "\n" for row in _padded(_cells(header, rows)))


def one_line(text: str) -> str:
    """The text with each run of white space and control characters as one space."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()


def _cells(header: Sequence[object], rows: Rows) -> list[list[str]]:
    return [["" if c is None else one_line(str(c)) for c in row] for row in (header, *rows)]


def _no_formula(cell: str) -> str:
    is_formula = cell.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def _numeric(table: list[list[str]]) -> list[bool]:
    return [all(map(_NUMBER.fullmatch, column[1:])) for column in zip(*table, strict=True)]


def _padded(table: list[list[str]], least: int = 0) -> list[list[str]]:
    widths = [max(least, *map(len, column)) for column in zip(*table, strict=True)]
    pads = [str.rjust if numeric else str.ljust for numeric in _numeric(table)]
    return [
        [pad(cell, width) for cell, width, pad in zip(row, widths, pads, strict=True)]
        for row in table
    ]
