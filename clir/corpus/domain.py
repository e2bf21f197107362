"""A domain, defined by weighted terms, and the relevance of a text to it."""

import re
from collections import Counter
from collections.abc import Callable, Mapping

from clir.errors import InputError
from clir.formats.lines import read_lines, shown
from clir.runtime.files import StrPath
from clir.text.memo import WordMemo
from clir.text.normalize import fold, stemmer
from clir.text.tokenizer import normalize

SHORTEST_PAGE = 100  # words; a shorter page counts as this long
MOST_REPEATS = 4  # a term counts at most this often in each 100 words

_WORD = re.compile(r"[^\W_]+")
_NO_TERM = re.compile(r"#.*|(term|keyword)s?(\W+(weight|score)s?)?", re.IGNORECASE)
_WEIGHT = r"(?P<weight>[-+]?(?:\d{1,9}(?:[.,]\d+)?|\.\d+))"
_WEIGHT_LAST = re.compile(rf'(?P<term>.+?)[\t,;:][\s"]{{0,20}}{_WEIGHT}')
_WEIGHT_FIRST = re.compile(rf"{_WEIGHT}(?:[\t;:]|,(?!\d))(?P<term>.+)")
_SPACED = re.compile(rf"(?P<term>.+) {_WEIGHT}")

Stems = tuple[str, ...]


def read_terms(path: StrPath, encoding: str = "utf-8") -> dict[str, float]:
    """One term on each line, with an optional weight.

    A number after a space is a weight only if every line has one, so `covid 19` can be a term.
    """
    lines = [(number, line.strip(' \t,;"')) for number, line in read_lines(path, encoding)]
    lines = [(n, line) for n, line in lines if line and not _NO_TERM.fullmatch(line)]
    spaced = len(lines) > 1 and all(_SPACED.fullmatch(line) for _, line in lines)
    terms = {}
    for number, line in lines:
        found = _WEIGHT_LAST.fullmatch(line) or _WEIGHT_FIRST.fullmatch(line)
        found = found or (_SPACED.fullmatch(line) if spaced else None)
        term, weight = (found["term"], found["weight"]) if found else (line, "1")
        if "\t" in term or not _WORD.search(term):
            raise InputError(
                f"expected a term, a tab and a weight, not {shown(line)}", path, number
            )
        terms[term.strip(' "')] = float(weight.replace(",", "."))
    if max(terms.values(), default=0) <= 0:
        raise InputError("holds no term with a positive weight", path)
    return terms


class Domain:
    """Terms may be in any language. They are stemmed with the stemmer of the text being scored."""

    def __init__(self, terms: Mapping[str, float]) -> None:
        positive = [weight for weight in terms.values() if weight > 0]
        unit = sum(positive) / len(positive) if positive else 1
        self._terms = {term: weight / unit for term, weight in terms.items()}
        self._languages: dict[str, _Matcher] = {}

    def weight(self, text: str, language: str) -> float:
        """The total weight of a short text's distinct terms. The average term weighs 1."""
        matcher = self._matcher(language)
        return sum(matcher.weights[term] for term in matcher.count(matcher.stems(text)))

    def relevance(self, text: str, language: str) -> float:
        """The weighted count of the domain's terms for each 100 words."""
        matcher = self._matcher(language)
        stems = matcher.stems(text)
        length = max(len(stems) / SHORTEST_PAGE, 1)
        counts = matcher.count(stems).items()
        return sum(matcher.weights[term] * min(n / length, MOST_REPEATS) for term, n in counts)

    def _matcher(self, language: str) -> "_Matcher":
        if language not in self._languages:
            self._languages[language] = _Matcher(self._terms, language)
        return self._languages[language]


class _Matcher:
    def __init__(self, terms: Mapping[str, float], language: str) -> None:
        stem: Callable[[str], str]
        try:
            stem = stemmer(language)
        except InputError:
            stem = str
        self._stems = WordMemo(lambda word: stem(fold(word)))
        self.weights = {self.stems(term): weight for term, weight in terms.items()}
        self._lengths: dict[str, set[int]] = {}
        for term in filter(None, self.weights):
            self._lengths.setdefault(term[0], set()).add(len(term))

    def stems(self, text: str) -> Stems:
        return tuple(map(self._stems.__getitem__, _WORD.findall(normalize(text))))

    def count(self, stems: Stems) -> Counter[Stems]:
        return Counter(
            term
            for at, stem in enumerate(stems)
            for length in self._lengths.get(stem, ())
            if len(term := stems[at : at + length]) == length and term in self.weights
        )
