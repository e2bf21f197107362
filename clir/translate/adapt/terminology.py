"""Glossary, translation memory and synonyms: read from files, kept in a system, used to decode."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import TypeVar

import numpy as np

from clir.errors import InputError
from clir.formats.thesaurus import Term, read_thesaurus
from clir.runtime.files import StrPath, files_under
from clir.translate.adapt.glossary import Glossary, glossary_arrays
from clir.translate.adapt.memory import SIMILARITY, Memory, memory_arrays
from clir.translate.adapt.stored import Arrays, group, nest
from clir.translate.adapt.synonyms import Synonyms, synonym_arrays
from clir.translate.translator import PhraseTranslator

T = TypeVar("T", bound=PhraseTranslator)

# Each names a group of arrays, and in the decoder a feature.
GLOSSARY, MEMORY, SYNONYMS = KINDS = ("Glossary", "Memory", "Synonyms")
TERMS_PAIRED = 5  # in each language, of one concept


def read_term_pairs(
    paths: Sequence[StrPath],
    source: str,
    target: str,
    encoding: str = "utf-8",
    *,
    reverse: bool = False,
) -> Iterator[tuple[str, str]]:
    """The pairs of dictionaries, and of the terms that share a concept in UMLS `.RRF` files.

    With `reverse`, a dictionary has the target language first.
    """
    for path in paths:
        umls = [file for file in files_under(path) if ".rrf" in file.name.lower()]
        if umls:
            pairs = _concept_pairs(_terms(umls, encoding), source, target)
        else:
            from clir.formats.parallel import read_parallel  # spares every start-up lxml

            pairs = read_parallel([path], source, target, encoding, reverse=reverse)
        first = next(pairs, None)
        if first is None:
            raise InputError(f"has no term in both {source} and {target}", path)
        yield from chain([first], pairs)


def _terms(paths: Sequence[StrPath], encoding: str) -> Iterator[Term]:
    return (term for path in paths for term in read_thesaurus(path, encoding))


def _concept_pairs(terms: Iterator[Term], source: str, target: str) -> Iterator[tuple[str, str]]:
    concepts: dict[str, tuple[dict[str, str], ...]] = defaultdict(lambda: ({}, {}))
    for concept, language, text in terms:
        if language in (source, target):
            spellings = concepts[concept][language == target]
            if len(spellings) < TERMS_PAIRED:
                spellings.setdefault(text.lower(), text)
    for sources, targets in concepts.values():
        yield from product(sources.values(), targets.values())


def terminology_arrays(
    source: str,
    target: str,
    *,
    glossary: Sequence[StrPath] = (),
    memory: Sequence[StrPath] = (),
    synonyms: Sequence[StrPath] = (),
    similarity: float = SIMILARITY,
    reverse: bool = False,
    encoding: str = "utf-8",
) -> dict[str, np.ndarray]:
    """What `with_terminology` takes, for a language pair. A system may hold it in its extras."""
    arrays: dict[str, np.ndarray] = {}
    if glossary:
        pairs = read_term_pairs(glossary, source, target, encoding, reverse=reverse)
        arrays |= nest(GLOSSARY, glossary_arrays(pairs))
    if memory:
        pairs = read_term_pairs(memory, source, target, encoding, reverse=reverse)
        arrays |= nest(MEMORY, memory_arrays(pairs, similarity))
    if synonyms:
        arrays |= nest(SYNONYMS, synonym_arrays(_terms(synonyms, encoding), target))
    return arrays


def with_terminology(translator: T, arrays: Arrays) -> T:
    """The translator with an option provider for each kind of terminology among the arrays."""
    system = translator.system
    if glossary := group(GLOSSARY, arrays):
        translator = translator.with_options(Glossary(glossary, translator.model.source), GLOSSARY)
    if memory := group(MEMORY, arrays):
        translator = translator.with_options(Memory(memory, system), MEMORY)
    if synonyms := group(SYNONYMS, arrays):
        if system is None:
            raise InputError("synonyms need a trained system, not a moses.ini")
        translator = translator.with_options(Synonyms(synonyms, system), SYNONYMS)
    return translator
