"""From parallel text to a stored translation system. Each stage can also be called alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from clir.artefact import build_artefact
from clir.errors import InputError
from clir.formats.languages import language_code
from clir.formats.monolingual import read_text
from clir.formats.parallel import read_parallel, read_references
from clir.runtime.files import StrPath
from clir.runtime.progress import log, stage, track
from clir.text.normalize import stemmer
from clir.translate import mert
from clir.translate.adapt.recase import train_recaser
from clir.translate.align import align_words
from clir.translate.arrays import read_only
from clir.translate.corpus import (
    LENGTH_RATIO,
    LONGEST_SENTENCE,
    Corpus,
    Text,
    encode_pairs,
    encode_text,
)
from clir.translate.decode.term_keys import term_keys
from clir.translate.lexicon import Lexicon, estimate_lexicon
from clir.translate.lm.estimate import estimate
from clir.translate.lm.model import LanguageModel
from clir.translate.open import QUERY, translator_of
from clir.translate.phrases import PhraseSettings, extract_table
from clir.translate.recover.train import train_recovery
from clir.translate.system import KIND, System
from clir.translate.table import PhraseTable
from clir.translate.vocabulary import WordIds

HIGHEST_ORDER = 9
CASED_LINES = 2**20  # the most that the recaser learns from


@dataclass(frozen=True)
class Tuning:
    """`metric` is a class such as `clir.evaluate.translation.Per`."""

    pairs: StrPath
    metric: Callable[[Sequence[Sequence[str]]], mert.Objective]
    weights: str = QUERY  # the name to store them under
    seed: int = 0


def train_translator(
    source: str,
    target: str,
    parallel: Sequence[StrPath],
    out: StrPath,
    monolingual: Sequence[StrPath] = (),
    *,
    tuning: Tuning | None = None,
    order: int = 5,
    phrases: PhraseSettings | None = None,
    reverse: bool = False,
    encoding: str = "utf-8",
) -> System:
    """Train, store and open a system. Each of `monolingual` gets a language model of its own.

    With `reverse`, tables of parallel text and of tuning pairs have the target language first.
    """
    if not 1 <= order <= HIGHEST_ORDER:
        raise InputError(f"the order must be from 1 to {HIGHEST_ORDER}, not {order}")
    source, target = language_code(source), language_code(target)
    stemmer(target)  # refuse an unknown language now, not after the long stages
    phrases = phrases or PhraseSettings()
    settings: dict[str, Any] = {"source": source, "target": target, "order": order}
    settings |= {"phrases": asdict(phrases), "reverse": reverse, "encoding": encoding}
    inputs = [*parallel, *monolingual]
    if tuning:
        settings["tuning"] = [tuning.metric.__name__.lower(), tuning.weights, tuning.seed]
        inputs.append(tuning.pairs)
        tuning_set = read_references(tuning.pairs, source, target, encoding, reverse=reverse)

    with build_artefact(out, KIND, settings, inputs) as writer:
        source_ids, target_ids = WordIds(), WordIds()
        cased: list[str] = []
        with stage("Reading"):
            pairs = read_parallel(parallel, source, target, encoding, reverse=reverse)
            pairs = noting_targets(track(pairs, "Pairs read"), cased)
            corpus = encode_pairs(pairs, source_ids, target_ids)
            check_corpus(corpus)
            texts = [corpus.target]
            texts += [_read_monolingual(path, target_ids, encoding) for path in monolingual]
        with stage("Aligning words"):
            alignment = align_words(corpus, source_ids, target_ids)
            lexicon = estimate_lexicon(corpus, alignment, source_ids.size, target_ids.size)
        with stage("Extracting phrases"):
            table = extract_table(corpus, alignment, phrases)
        with stage("Estimating language models"):
            models = [estimate(*text, target_ids.size, order) for text in texts]
        system = assemble(source, target, source_ids, target_ids, [table], models, lexicon, texts)
        with stage("Learning capitals and hyphens"):
            extras = {**system.extras, **train_recaser(cased, system.target, target)}
        facts = {"pairs": int(corpus.alignable().sum()), **system.facts}
        system = replace(system, extras=extras, facts=facts)
        if tuning:
            with stage("Tuning"):
                system = _tuned(system, tuning, tuning_set)
        system.write(writer)
    return System.open(out)


def check_corpus(corpus: Corpus) -> None:
    """Count the pairs that alignment will pass over, and refuse a corpus with no others."""
    limits = (
        f"empty, over {LONGEST_SENTENCE} words, or one side over {LENGTH_RATIO} times the other"
    )
    usable = int(corpus.alignable().sum())
    if not usable:
        reason = f": each is {limits}" if corpus.size else ""
        raise InputError(f"the parallel text has no usable pairs{reason}")
    if usable < corpus.size:
        log.info("Not aligned: %d of %d pairs (%s)", corpus.size - usable, corpus.size, limits)


def assemble(
    source: str,
    target: str,
    source_ids: WordIds,
    target_ids: WordIds,
    tables: Sequence[PhraseTable],
    models: Sequence[LanguageModel],
    lexicon: Lexicon,
    target_texts: Sequence[Text] = (),
) -> System:
    """An untuned system, which has learnt to recover unknown words.

    The lexicon must cover both vocabularies. `target_texts` say how common target words are.
    """
    with stage("Learning word forms"):
        system = System(
            source,
            target,
            source_ids.freeze(),
            target_ids.freeze(),
            tuple(tables),
            tuple(models),
            lexicon,
            read_only(term_keys(target_ids.words(), target)),
            facts={"options": [len(table.scores) for table in tables]},
        )
        counts = [np.bincount(text.words, minlength=target_ids.size) for text in target_texts]
        target_counts = np.sum(counts or [lexicon.target_counts], axis=0)
        return replace(system, extras=train_recovery(system, target_counts))


def _read_monolingual(path: StrPath, ids: WordIds, encoding: str) -> Text:
    text = encode_text(track(read_text([path], encoding), f"Lines of {path}"), ids)
    if not len(text.words):
        raise InputError("holds no text for a language model", path)
    return text


def noting_targets(pairs: Iterable[tuple[str, str]], lines: list[str]) -> Iterator[tuple[str, str]]:
    """Pass the pairs through, and leave an even sample of their targets in `lines`."""
    stride = 1
    for number, pair in enumerate(pairs):
        if number % stride == 0:
            if len(lines) == CASED_LINES:
                del lines[1::2]
                stride *= 2
            lines.append(pair[1])
        yield pair


def _tuned(system: System, tuning: Tuning, rows: list[tuple[str, list[str]]]) -> System:
    objective = tuning.metric([references for _, references in rows])
    translator = translator_of(system, weights=tuning.weights)
    weights = mert.tune(translator, [text for text, _ in rows], objective, tuning.seed)
    return system.with_weights(tuning.weights, weights)
