"""Anserini's analyzers, and finding the one that made an index, which does not record it."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from clir.errors import ArtefactError, InputError
from clir.index.lucene.files import ANALYZER_FILE
from clir.index.lucene.folder import Folder
from clir.index.lucene.java import in_java, java, lucene, to_python
from clir.retrieval import Document
from clir.runtime.files import StrPath

_KEEP = "+stopwords"
_STEMMERS = ("porter", "krovetz", "none")
# Anserini's languages that Snowball has a stemmer for, as word recovery needs one.
_LANGUAGES = ("de", "fr", "es", "sv", "hu", "pl", "da", "fi", "it", "nl", "no", "pt", "ru", "tr")
# An analyzer that drops stop words also fits an index that keeps them, so it comes later.
NAMES = (*(name + keep for name in _STEMMERS for keep in (_KEEP, "")), *_LANGUAGES)

_WITNESSES = 20
_WITNESS_CHARACTERS = 5_000
# Common words that the three stemmers treat in three ways.
_PROBE = "studies using days includes increased related provided countries changes causes"
_PROBE_FOUND = 0.8
_PROBE_RARITY = 2_000  # a probe's term is found if one document in so many holds it
_SEPARATOR = "90817263549081726354"  # every analyzer leaves a number as it is


def language_of(analyzer: str) -> str:
    return analyzer if analyzer in _LANGUAGES else "en"


@in_java
def analyse(analyzer: str, texts: Iterable[str]) -> list[list[str]]:
    """The terms of each text, in one call into Java."""
    joined = "".join(f"{text.replace(_SEPARATOR, '')} {_SEPARATOR} " for text in texts)
    joined = joined.encode(errors="replace").decode().replace("\0", " ")
    terms = java("io.anserini.analysis.AnalyzerUtils").analyze(_analyzer(analyzer), joined)
    analysed: list[list[str]] = [[]]
    for term in to_python(terms):
        if term == _SEPARATOR:
            analysed.append([])
        else:
            analysed[-1].append(term)
    return analysed[:-1]


def analyzer_of(folder: Folder, path: StrPath, sample: Sequence[Document]) -> str:
    if (note := Path(path, ANALYZER_FILE)).exists():
        if (name := note.read_text("utf-8-sig", "replace").strip()) not in NAMES:
            raise InputError(f"name one analyzer of: {', '.join(NAMES)}", note)
        return name
    witnesses = sample[:: len(sample) // _WITNESSES + 1]
    fitting = (name for name in NAMES if witnesses and _fits(name, folder, witnesses))
    # Stored text may be missing, or hold markup that was not indexed.
    english = (name for name in _STEMMERS if _knows_english(name, folder))
    if found := next(fitting, None):
        return found
    if found := next(english, None):
        return found + _KEEP * _is_common(folder, "the")
    raise ArtefactError(
        f"cannot tell which analyzer made this Lucene index; write one of {', '.join(NAMES)}"
        f" into {ANALYZER_FILE} in its folder",
        path,
    )


def _fits(analyzer: str, folder: Folder, documents: Sequence[Document]) -> bool:
    """Whether the index has, for each document, all the terms that the analyzer finds in it."""
    texts = [d.text[:_WITNESS_CHARACTERS].rpartition(" ")[0] for d in documents]
    analysed = analyse(analyzer, texts)
    pairs = zip(documents, analysed, strict=True)
    return any(analysed) and all(folder.holds(d.id, set(terms)) for d, terms in pairs)


def _knows_english(stemmer: str, folder: Folder) -> bool:
    terms = [*chain.from_iterable(analyse(stemmer, [_PROBE]))]
    return sum(_is_common(folder, term) for term in terms) >= _PROBE_FOUND * len(terms)


def _is_common(folder: Folder, term: str) -> bool:
    return folder.count([term])[0].documents * _PROBE_RARITY > folder.document_count


@cache
def _analyzer(name: str) -> Any:
    if name in _LANGUAGES:
        return java("io.anserini.analysis.AnalyzerMap").getLanguageSpecificAnalyzer(name)
    english, stemmer = java("io.anserini.analysis.DefaultEnglishAnalyzer"), name.removesuffix(_KEEP)
    stop_words = [lucene("analysis.CharArraySet").EMPTY_SET] if name != stemmer else []
    if stemmer == "none":
        return english.newNonStemmingInstance(*stop_words)
    return english.newStemmingInstance(stemmer, *stop_words)
