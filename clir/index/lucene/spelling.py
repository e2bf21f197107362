"""A Lucene index's terms under the names that Snowball gives them.

A reranker's thesaurus and encyclopedia hold Snowball stems, such as `kidney`, where Porter's index
has `kidnei`. Renaming is one to one, so it changes no score: words still match as the index's
analyzer says.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from clir.index.lucene.analyzers import analyse, language_of
from clir.index.lucene.folder import Folder
from clir.index.outside import count_words
from clir.text.analyzer import Analyzer

_MOST_CHUNKS = 2**17


class Spelling:
    """A `TextAnalyzer`. `chunks` are what white space separates in a sample, with their counts."""

    def __init__(self, analyzer: str, folder: Folder, chunks: Mapping[str, int]) -> None:
        self._analyzer, self.language = analyzer, language_of(analyzer)
        snowball = Analyzer(self.language)
        self.words = count_words(chunks, snowball)
        self._ours = _names(analyzer, folder, self.words, snowball.stem)
        # A name that is given away cannot also stand for itself. The index lacks it, so a swap
        # keeps words that the index lacks from matching.
        self._ours |= {name: term for term, name in self._ours.items()}
        self._chunks: dict[str, list[str]] = {}

    def rename(self, term: str) -> str:
        """From the index's name to ours, or back."""
        return self._ours.get(term, term)

    def terms(self, text: str) -> list[str]:
        if len(self._chunks) > _MOST_CHUNKS:
            self._chunks = {}
        known, chunks = self._chunks, text.split()
        if new := [chunk for chunk in dict.fromkeys(chunks) if chunk not in known]:
            analysed = ([*map(self.rename, terms)] for terms in analyse(self._analyzer, new))
            known.update(zip(new, analysed, strict=True))
        return [term for chunk in chunks for term in known[chunk]]


def _names(
    analyzer: str, folder: Folder, words: Counter[str], stem: Callable[[str], str]
) -> dict[str, str]:
    """A term takes the stem of its commonest word, unless that names another term."""
    common = [word for word, _ in words.most_common()]
    stems: dict[str, str] = {}
    for word, terms in zip(common, analyse(analyzer, common), strict=True):
        if len(terms) == 1:
            stems.setdefault(terms[0], stem(word))
    taken = _held(folder, {name for term, name in stems.items() if name != term} - stems.keys())
    taken |= stems.keys()
    names = {}
    for term, name in stems.items():
        if name not in taken:
            names[term] = name
            taken.add(name)
    return names


def _held(folder: Folder, terms: Iterable[str]) -> set[str]:
    terms = list(terms)
    return {t for t, found in zip(terms, folder.count(terms), strict=True) if found.documents}
