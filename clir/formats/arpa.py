"""ARPA back-off language models, as SRILM and KenLM write them. Logarithms are to base 10."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from clir.errors import InputError
from clir.formats.lines import read_lines
from clir.runtime.files import StrPath, write_whole

_COUNT = re.compile(r"ngram\s+(\d{1,2})\s*=\s*(\d{1,12})")


class Ngram(NamedTuple):
    words: list[str]
    log_probability: float
    backoff: float
    line: int


def read_arpa(path: StrPath, encoding: str = "utf-8") -> Iterator[Ngram]:
    """The n-grams in file order, shortest first. Words are as written, still escaped."""
    lines = ((number, line.strip(" \t")) for number, line in read_lines(path, encoding))
    if not any(line == "\\data\\" for _, line in lines):
        raise InputError("not an ARPA language model: no \\data\\ line", path)
    announced: dict[int, int] = {}
    order = found = 0
    for number, line in lines:
        if not line:
            continue
        if line[0] == "\\":
            if found != announced.get(order, 0):
                problem = f"the header announces {announced[order]:,} {order}-grams"
                raise InputError(f"{problem}, but there are {found:,}", path, number)
            order, found = order + 1, 0
            expected = f"\\{order}-grams:" if order in announced else "\\end\\"
            if line != expected:
                raise InputError(f"expected {expected}", path, number)
            if order not in announced:
                return
        elif order:
            found += 1
            yield _parse(line, order, path, number)
        elif count := _COUNT.fullmatch(line):
            announced[int(count[1])] = int(count[2])
        else:
            raise InputError("expected a count such as 'ngram 1=100'", path, number)
    raise InputError("the language model is cut short: no \\end\\ line", path)


def _parse(line: str, order: int, path: StrPath, number: int) -> Ngram:
    # Not str.split(): a word may hold a no-break space.
    fields = [field for field in line.replace("\t", " ").split(" ") if field]
    try:
        probability = float(fields[0])
        backoff = float(fields[-1]) if len(fields) == order + 2 else 0.0
    except ValueError:
        probability = backoff = math.nan
    if len(fields) - order not in (1, 2) or not probability < math.inf or not backoff < math.inf:
        problem = f"expected a log probability, {order} word(s) and perhaps a back-off weight"
        raise InputError(problem, path, number)
    return Ngram(fields[1 : order + 1], probability, backoff, number)


def write_arpa(
    path: StrPath, counts: Sequence[int], sections: Iterable[Iterable[tuple[str, float, float]]]
) -> None:
    """Each section gives the text, log probability and back-off of the n-grams of one order."""
    with write_whole(path) as file:
        file.write("\\data\\\n")
        file.writelines(f"ngram {order}={count}\n" for order, count in enumerate(counts, 1))
        for order, section in enumerate(sections, 1):
            file.write(f"\n\\{order}-grams:\n")
            file.writelines(
                f"{probability:.7g}\t{text}\t{backoff:.7g}\n"
                if backoff
                else f"{probability:.7g}\t{text}\n"
                for text, probability, backoff in section
            )
        file.write("\n\\end\\\n")
