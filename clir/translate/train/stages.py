"""The stages from training text to an untuned system, for `clir train` and recipes alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import numpy as np
import xxhash

from clir.errors import InputError
from clir.runtime.progress import log, stage
from clir.text.normalize import stemmer
from clir.translate import combine
from clir.translate.adapt.recase import train_recaser
from clir.translate.adapt.stems import StemVocabulary, stem_numbers
from clir.translate.align import align, align_words
from clir.translate.align.symmetrize import Alignment
from clir.translate.arrays import read_only
from clir.translate.corpus import LENGTH_RATIO, LONGEST_SENTENCE, Corpus, Text, encode_pairs
from clir.translate.decode.term_keys import term_keys
from clir.translate.lexicon import Lexicon, estimate_lexicon
from clir.translate.lm.automaton import to_automaton
from clir.translate.lm.estimate import estimate, kneser_ney
from clir.translate.lm.interpolate import fit_mixture, interpolate
from clir.translate.lm.model import LanguageModel
from clir.translate.phrases import PhraseSettings, extract_table
from clir.translate.recover.train import train_recovery
from clir.translate.system import STEMMED, System
from clir.translate.table import PhraseTable
from clir.translate.train.text import TrainingText, extended
from clir.translate.train.tuning import References
from clir.translate.vocabulary import WordIds

T = TypeVar("T")
Combination = Literal["concatenate", "log-linear", "linear"]
HIGHEST_ORDER = 9


@dataclass(frozen=True)
class Settings:
    source: str
    target: str
    reverse: bool = False  # the files have the target language first
    order: int = 5
    phrases: PhraseSettings = field(default_factory=PhraseSettings)
    least_probability: float = 0
    tables: Combination = "concatenate"
    language_models: Combination = "log-linear"
    stems: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.order <= HIGHEST_ORDER:
            raise InputError(f"the order must be from 1 to {HIGHEST_ORDER}, not {self.order}")
        stemmer(self.target)  # refuse an unknown language now, not after the long stages


class Memo:
    """Alignments and tables, by the content they were made from, for a series of recipes."""

    def __init__(self) -> None:
        self._results: dict[str, Any] = {}

    def __call__(self, make: Callable[[], T], name: object, *arrays: np.ndarray) -> T:
        key = repr([name, *(xxhash.xxh3_128_hexdigest(array.data) for array in arrays)])
        if key not in self._results:
            self._results[key] = make()
        return self._results[key]


def train_system(
    text: TrainingText, settings: Settings, fit_to: References = (), memo: Memo | None = None
) -> System:
    """The weights of a linear interpolation are fitted to the pairs `fit_to`."""
    memo = memo or Memo()
    corpus, source_ids, target_ids = text.corpus, text.source_ids, text.target_ids
    _check_corpus(corpus)
    pairs = ((source, reference) for source, references in fit_to for reference in references)
    fitted_ids = [extended(ids) if fit_to else WordIds() for ids in (source_ids, target_ids)]
    development = encode_pairs(pairs, fitted_ids[0], fitted_ids[1])
    if settings.stems:
        source_ids = WordIds()
        corpus = _stemmed(corpus, text.source_ids, source_ids, settings.source)
        development = _stemmed(development, fitted_ids[0], extended(source_ids), settings.source)

    with stage("Aligning words"):
        # In the order of the files' columns, so that both directions have one alignment.
        as_read = corpus.reversed() if settings.reverse else corpus
        ids = (target_ids, source_ids) if settings.reverse else (source_ids, target_ids)
        content = (*as_read.source, *as_read.target)
        alignment = memo(lambda: align_words(as_read, *ids), "alignment", *content)
        alignment = alignment.reversed() if settings.reverse else alignment
        lexicon = estimate_lexicon(corpus, alignment, source_ids.size, target_ids.size)
    with stage("Extracting phrases"):
        tables, table_weights = memo(
            lambda: _tables(text, settings, corpus, alignment, development, lexicon),
            (settings.phrases, settings.least_probability, settings.tables, settings.reverse),
            text.parts,
            *corpus.source,
            *corpus.target,
            *development.source,
            *development.target,
        )
    with stage("Estimating language models"):
        models, model_weights = _models(text, settings, development.target)
    system = System(
        settings.source,
        settings.target,
        source_ids.freeze(),
        target_ids.freeze(),
        tuple(tables),
        tuple(models),
        lexicon,
        read_only(term_keys(target_ids.words(), settings.target)),
        facts={
            "options": [len(table.scores) for table in tables],
            "pairs": int(corpus.alignable().sum()),
            STEMMED: settings.stems,
            "table_weights": table_weights,
            "model_weights": model_weights,
        },
    )
    with stage("Learning word forms"):
        texts = [corpus.target, *text.monolingual]
        counts = [np.bincount(each.words, minlength=target_ids.size) for each in texts]
        extras = train_recovery(system, np.sum(counts, axis=0))
    with stage("Learning capitals and hyphens"):
        extras |= train_recaser(text.cased, system.target, settings.target)
    if settings.stems:
        system = replace(system, source=StemVocabulary(system.source.arrays, settings.source))
    return replace(system, extras=extras)


def _check_corpus(corpus: Corpus) -> None:
    """Count the pairs that alignment will pass over, and refuse a corpus with no others."""
    limits = (
        f"empty, over {LONGEST_SENTENCE} words, or one side over {LENGTH_RATIO} times the other"
    )
    usable = int(corpus.alignable().sum())
    if not usable:
        raise InputError(f"the parallel text has no usable pairs: each is {limits}")
    if usable < corpus.size:
        log.info("Not aligned: %d of %d pairs (%s)", corpus.size - usable, corpus.size, limits)


def _stemmed(corpus: Corpus, words: WordIds, stems: WordIds, language: str) -> Corpus:
    numbers = stem_numbers(words, stems, language)
    return corpus._replace(source=Text(numbers[corpus.source.words], corpus.source.offsets))


def _tables(
    text: TrainingText,
    options: Settings,
    corpus: Corpus,
    alignment: Alignment,
    development: Corpus,
    lexicon: Lexicon,
) -> tuple[list[PhraseTable], list[Any]]:
    settings = options.phrases
    if options.tables == "concatenate":
        tables = [extract_table(corpus, alignment, settings)]
    else:
        alignable = corpus.alignable()
        tables = [
            extract_table(corpus.take(rows), alignment.take(rows), settings)
            for rows in text.part_rows()
            if alignable[rows].any()
        ]
    weights = []
    if options.tables == "linear" and len(tables) > 1:
        links = align(development, lexicon)
        fitted = combine.fit_weights(tables, development, links, settings.length)
        tables, weights = [combine.interpolate(tables, fitted)], _reported(fitted)
    if weights or options.least_probability:
        tables = [combine.prune(t, settings.options, options.least_probability) for t in tables]
    return tables, weights


def _models(
    text: TrainingText, options: Settings, development: Text
) -> tuple[list[LanguageModel], list[Any]]:
    target, size = text.corpus.target, text.target_ids.size
    texts: Sequence[Text] = [target, *text.monolingual]
    if options.language_models == "concatenate":
        texts = [Text.join(list(texts))]
    elif options.language_models == "linear":
        texts = [*(target.take(rows) for rows in text.part_rows()), *text.monolingual]
    if options.language_models != "linear" or len(texts) == 1:
        return [estimate(*each, size, options.order) for each in texts], []
    parts = [kneser_ney(*each, size, options.order, whole_vocabulary=True) for each in texts]
    weights = fit_mixture(map(to_automaton, parts), *development)
    return [interpolate(parts, weights.tolist())], _reported(weights)


def _reported(weights: np.ndarray) -> list[Any]:
    rounded = weights.round(4).tolist()
    log.info("Interpolation weights: %s", rounded)
    return rounded
