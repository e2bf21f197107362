"""Trains the untuned system of a translation recipe from the ordinary training stages."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
import xxhash

from clir.recipes.translator.data import TrainingData, extended
from clir.recipes.translator.keys import TranslatorRecipe
from clir.recipes.translator.tuning import tuning_pairs
from clir.runtime.progress import log, stage
from clir.translate import combine
from clir.translate.adapt.recase import train_recaser
from clir.translate.adapt.stems import STEMMED, stem_numbers
from clir.translate.align import align, align_words
from clir.translate.align.symmetrize import Alignment
from clir.translate.corpus import Corpus, Text, encode_pairs
from clir.translate.lexicon import Lexicon, estimate_lexicon
from clir.translate.lm.automaton import to_automaton
from clir.translate.lm.estimate import estimate, kneser_ney
from clir.translate.lm.interpolate import fit_mixture, interpolate
from clir.translate.lm.model import LanguageModel
from clir.translate.phrases import PhraseSettings, extract_table
from clir.translate.system import System
from clir.translate.table import PhraseTable
from clir.translate.train import assemble, check_corpus
from clir.translate.vocabulary import WordIds

T = TypeVar("T")


class Memo:
    """Alignments and tables, by the content they were made from, for a series of recipes."""

    def __init__(self) -> None:
        self._results: dict[str, Any] = {}

    def __call__(self, make: Callable[[], T], name: object, *arrays: np.ndarray) -> T:
        key = repr([name, *(xxhash.xxh3_128_hexdigest(array.data) for array in arrays)])
        if key not in self._results:
            self._results[key] = make()
        return self._results[key]


def train_system(recipe: TranslatorRecipe, memo: Memo | None = None) -> System:
    memo = memo or Memo()
    with stage("Reading"):
        data = TrainingData(recipe)
    if recipe.held_out:
        with stage("Choosing pairs to tune on"):
            data.hold_out(recipe.held_out)
    if recipe.selection:
        with stage("Selecting"):
            data.select(recipe.selection)
    corpus, source_ids, target_ids = data.corpus, data.source_ids, data.target_ids
    check_corpus(corpus)
    development, development_ids = _development(data)
    if recipe.stems:
        source_ids = WordIds()
        corpus = _stemmed(corpus, data.source_ids, source_ids, recipe.source)
        development = _stemmed(development, development_ids, extended(source_ids), recipe.source)

    with stage("Aligning words"):
        # In the order of the files' columns, so that both directions have one alignment.
        as_read = corpus.reversed() if recipe.reverse else corpus
        ids = (target_ids, source_ids) if recipe.reverse else (source_ids, target_ids)
        content = (*as_read.source, *as_read.target)
        alignment = memo(lambda: align_words(as_read, *ids), "alignment", *content)
        alignment = alignment.reversed() if recipe.reverse else alignment
        lexicon = estimate_lexicon(corpus, alignment, source_ids.size, target_ids.size)
    with stage("Extracting phrases"):
        tables, table_weights = memo(
            lambda: _tables(data, corpus, alignment, development, lexicon),
            (recipe.tables, recipe.reverse, recipe.development),
            data.parts,
            *corpus.source,
            *corpus.target,
        )
    with stage("Estimating language models"):
        models, model_weights = _models(data, development.target)
    texts = [corpus.target, *data.monolingual]
    languages = recipe.source, recipe.target
    system = assemble(*languages, source_ids, target_ids, tables, models, lexicon, texts)
    facts = {
        "pairs": int(corpus.alignable().sum()),
        STEMMED: recipe.stems,
        "table_weights": table_weights,
        "model_weights": model_weights,
        "held_out": data.held_out,
    }
    recaser = train_recaser(data.cased, system.target, recipe.target)
    return replace(system, extras={**system.extras, **recaser}, facts={**system.facts, **facts})


def _development(data: TrainingData) -> tuple[Corpus, WordIds]:
    """The pairs that interpolation is fitted to, if any, and the ids of their source words."""
    tuning = data.recipe.development
    rows = [] if not tuning else data.held_out if tuning.like else tuning_pairs(data.recipe, tuning)
    pairs = ((text, reference) for text, references in rows for reference in references)
    ids = extended(data.source_ids)
    return encode_pairs(pairs, ids, extended(data.target_ids)), ids


def _stemmed(corpus: Corpus, words: WordIds, stems: WordIds, language: str) -> Corpus:
    numbers = stem_numbers(words, stems, language)
    return corpus._replace(source=Text(numbers[corpus.source.words], corpus.source.offsets))


def _tables(
    data: TrainingData, corpus: Corpus, alignment: Alignment, development: Corpus, lexicon: Lexicon
) -> tuple[list[PhraseTable], list[Any]]:
    options = data.recipe.tables
    given = {field.name: getattr(options, field.name, None) for field in fields(PhraseSettings)}
    settings = PhraseSettings(**{key: value for key, value in given.items() if value is not None})
    if options.combine == "concatenate":
        tables = [extract_table(corpus, alignment, settings)]
    else:
        alignable = corpus.alignable()
        tables = [
            extract_table(corpus.take(rows), alignment.take(rows), settings)
            for rows in data.part_rows()
            if alignable[rows].any()
        ]
    weights = []
    if options.combine == "linear" and len(tables) > 1:
        links = align(development, lexicon)
        fitted = combine.fit_weights(tables, development, links, settings.length)
        tables, weights = [combine.interpolate(tables, fitted)], _reported(fitted)
    if weights or options.least_probability:
        tables = [combine.prune(t, settings.options, options.least_probability) for t in tables]
    return tables, weights


def _models(data: TrainingData, development: Text) -> tuple[list[LanguageModel], list[Any]]:
    options, target, size = data.recipe.language_models, data.corpus.target, data.target_ids.size
    texts: Sequence[Text] = [target, *data.monolingual]
    if options.combine == "concatenate":
        texts = [Text.join(list(texts))]
    elif options.combine == "linear":
        texts = [*(target.take(rows) for rows in data.part_rows()), *data.monolingual]
    if options.combine != "linear" or len(texts) == 1:
        return [estimate(*text, size, options.order) for text in texts], []
    parts = [kneser_ney(*text, size, options.order, whole_vocabulary=True) for text in texts]
    weights = fit_mixture(map(to_automaton, parts), *development)
    return [interpolate(parts, weights.tolist())], _reported(weights)


def _reported(weights: np.ndarray) -> list[Any]:
    rounded = weights.round(4).tolist()
    log.info("Interpolation weights: %s", rounded)
    return rounded
