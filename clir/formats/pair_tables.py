"""Parallel text with a pair in each row: tables, JSON lines and fast_align's input."""

import re
from collections import Counter
from collections.abc import Iterator

from clir.formats.delimited import TAB
from clir.formats.file_pairs import named_pairs, other_pair
from clir.formats.json_values import is_json, json_objects, json_text
from clir.formats.languages import KNOWN
from clir.formats.lines import Text, shown
from clir.formats.sheet import Sheet, field_key, find_column
from clir.runtime.progress import log

_SOURCES = ("source", "src", "original")
_TARGETS = ("target", "tgt", "trg", "translation", "reference", "ref")
_SIDE = "|".join([*KNOWN, *_SOURCES, *_TARGETS])
_NOUN = "(?:text|sentence|segment|term|word|query|phrase|translation)s?"
_REGION = "us|gb|uk|de|at|ch|fr|ca|be|cz|es|mx|se|hu|pl|it|nl|pt|br|xx"
_COLUMN = re.compile(rf"(?:{_NOUN})?({_SIDE})(?:{_NOUN}|{_REGION})?\d?")
_BARS = " ||| "


def pair_rows(
    text: Text, source: str, target: str, reverse: bool, references: bool
) -> Iterator[list[str]]:
    """Each row's source text, then its translations."""
    if TAB not in text.head and is_json(text):
        return _json_rows(text, source, target)
    if TAB not in text.head and _BARS in text.head.partition("\n")[0]:
        return _barred_rows(text, _is_reversed(text, source, target, reverse))
    return _sheet_rows(text, source, target, reverse, references)


def report_dropped(name: str, dropped: int, reason: str) -> None:
    if dropped:
        log.warning("%s: dropped %d pair%s with %s", name, dropped, "s" * (dropped > 1), reason)


def _columns(keys: list[str], source: str, target: str) -> list[int]:
    """The source's column and the target's, by names such as `de`, `en-US` or `German text`."""
    bare = (m[1] if (m := _COLUMN.fullmatch(key)) else re.sub(r"\d$", "", key) for key in keys)
    names = [KNOWN.get(name, name) for name in bare]
    left = find_column(names, (source, *_SOURCES))
    right = [c for c, name in enumerate(names) if name in (target, *_TARGETS) and c != left]
    return [left, *right] if left is not None and right else []


def _json_rows(text: Text, source: str, target: str) -> Iterator[list[str]]:
    layout, picked = None, []
    for line, row in json_objects(text):
        fields = row["translation"] if isinstance(row.get("translation"), dict) else row
        if (keys := list(fields)) != layout:
            layout, picked = keys, _columns([field_key(key) for key in keys], source, target)
        if not picked:
            problem = f"expected the fields {source} and {target}, not {shown(', '.join(keys))}"
            raise text.error(problem, line)
        yield [json_text(fields[keys[column]], text, line) for column in picked]


def _barred_rows(text: Text, reverse: bool) -> Iterator[list[str]]:
    overlong = 0
    for number, line in text.lines():
        cells = f" {line} ".split(_BARS)
        if len(cells) == 2:
            yield cells[::-1] if reverse else cells
        elif len(cells) > 2:
            overlong += 1
        elif line.strip():
            raise text.error(f"expected two texts with ||| between, not {shown(line)}", number)
    report_dropped(text.name, overlong, "a stray |||")


def _sheet_rows(
    text: Text, source: str, target: str, reverse: bool, references: bool
) -> Iterator[list[str]]:
    sheet = Sheet(text, lambda keys: bool(_columns(keys, source, target)), keyed=False)
    usual = Counter(len(row) for row in sheet.sample).most_common(1)
    width = len(sheet.header or ()) or (usual[0][0] if usual else 2)
    picked = (
        _columns(sheet.header, source, target)
        if sheet.header
        else _headerless_columns(sheet, width, source, target, reverse)
    )
    overlong = 0
    for line, cells in sheet.rows():
        if len(cells) != width or width == 1:
            if len(cells) == 1:
                raise text.error(_one_sided(cells[0], width, source, target), line)
            if (picked or not references) and "".join(cells[max(width, 2) :]).strip():
                overlong += 1
                continue
            cells += [""] * (width - len(cells))
        yield [cells[column] for column in picked] if picked else cells
    separator = "tab" if sheet.separator == TAB else repr(sheet.separator)
    report_dropped(text.name, overlong, f"a stray {separator}")


def _headerless_columns(
    sheet: Sheet, width: int, source: str, target: str, reverse: bool
) -> list[int]:
    """Which columns to take, if not simply all from the first."""
    rows = sheet.sample
    named = [KNOWN.get(cell.lower()) for cell in (rows[0] if rows else ())]
    if all(named) and len(set(named)) > 1 and {source, target} & set(named):
        problem = f"the header {shown(' '.join(rows[0]))} does not name both {source} and {target}"
        raise sheet.text.error(problem, sheet.first_line)
    whole = [row for row in rows if len(row) == width]
    texts = _text_columns(whole[1:] if len(whole) > 2 else whole)  # the first may be a header
    if _is_reversed(sheet.text, source, target, reverse):
        return texts[1::-1] or [1, 0]
    return texts


def _text_columns(rows: list[list[str]]) -> list[int]:
    """If rows start with an id or a score, the columns that hold neither."""
    # One row is too few to tell an id from a term such as B12.
    is_id = re.compile(r"[^\s\d]*\d\S*" if len(rows) > 1 else r"[-\d.]+").fullmatch
    columns = zip(*rows, strict=True)
    texts = [c for c, cells in enumerate(columns) if any(cells) and not all(map(is_id, cells))]
    return texts if len(texts) > 1 and texts[0] > 0 else []


def _is_reversed(text: Text, source: str, target: str, reverse: bool) -> bool:
    """Whether a file with no header has the target first."""
    name = text.source.plain_name.name
    if pair := other_pair(name, source, target):
        raise text.error(f"its name says {pair}, not {source}-{target}; rename it if that is wrong")
    if not reverse and (target, source) in named_pairs(name):
        log.warning("%s: read as %s, then %s, as its name says", text.name, target, source)
        return True
    return reverse


def _one_sided(cell: str, width: int, source: str, target: str) -> str:
    problem = f"expected {source} text, a tab and {target} text, not {shown(cell)}"
    advice = f"; line-aligned files are named like corpus.{source} and corpus.{target}"
    return problem + advice * (width == 1)
