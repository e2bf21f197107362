"""The training text of a translation recipe, as parts that may each get a model."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

import numpy as np

from clir.errors import InputError
from clir.formats.monolingual import read_text
from clir.formats.parallel import read_parallel
from clir.recipes.translator.keys import Selection, Synthetic, TranslatorRecipe, Tuning
from clir.recipes.translator.retrieval_selection import best_ranks, lines_of
from clir.recipes.translator.tuning import read_pairs
from clir.runtime.files import files_under
from clir.runtime.progress import log, track
from clir.runtime.threads import thread_map
from clir.text.sentences import split_sentences
from clir.translate.adapt.selection import cross_entropy_difference, lowest
from clir.translate.adapt.sentences import SentenceTranslator
from clir.translate.adapt.terminology import read_term_pairs
from clir.translate.corpus import LONGEST_SENTENCE, Text, encode_text
from clir.translate.names import TranslatorName
from clir.translate.open import open_translator
from clir.translate.train.text import Part, TrainingText, extended
from clir.translate.train.tuning import References
from clir.translate.vocabulary import WordIds
from clir.translation import SENTENCE

HELD_OUT_PAIRS = 300
RETRIEVED_SHARE = 0.1


class RecipeText(TrainingText):
    def __init__(self, recipe: TranslatorRecipe) -> None:
        self.recipe = recipe
        self.held_out: References = []
        super().__init__(self._parts(), recipe.monolingual, recipe.encoding)

    def hold_out(self, tuning: Tuning) -> None:
        """Take out the pairs that are most like some queries, and all copies of their sources."""
        assert tuning.like
        sources = lines_of(self.corpus.source, self.source_ids)
        _, first, distinct = np.unique(
            np.array(sources, object), return_index=True, return_inverse=True
        )
        queries = list(read_text([tuning.like], self.recipe.encoding))
        count = min(tuning.size or HELD_OUT_PAIRS, len(first) // 2)
        ranks = best_ranks([sources[row] for row in first], queries, self.recipe.source, count)
        chosen = lowest(ranks, count)[distinct]
        if not chosen.any():
            raise InputError("no training pair is like these queries", tuning.like)
        references: dict[str, dict[str, None]] = {}
        targets = lines_of(self.corpus.target.take(chosen), self.target_ids)
        for row, target in zip(np.flatnonzero(chosen), targets, strict=True):
            references.setdefault(sources[row], {})[target] = None
        self.held_out = [(source, list(texts)) for source, texts in references.items()]
        self.keep(~chosen)

    def select(self, selection: Selection) -> None:
        """Split each part in two, or drop what is not selected. Dictionaries stay whole."""
        sources, targets = self._sample(selection)
        keep_rest = selection.rest == "keep"

        def costs(text: Text, ids: WordIds, sample: list[str]) -> np.ndarray:
            if selection.method == "retrieval":
                count = _count(selection.share or RETRIEVED_SHARE, text.size)
                return best_ranks(lines_of(text, ids), sample, self.recipe.target, count)
            return cross_entropy_difference(text, encode_text(sample, extended(ids)))

        if "parallel" in selection.of:
            rows = np.flatnonzero(self.parts < len(self.recipe.parallel))
            candidates = self.corpus.take(rows)
            cost = costs(candidates.target, self.target_ids, targets)
            if selection.method == "bilingual":
                cost += costs(candidates.source, self.source_ids, sources)
            rest = np.zeros(self.corpus.size, bool)
            rest[rows] = ~_choose(selection, cost, "pairs")
            self.parts = 2 * self.parts + rest
            if not keep_rest:
                self.keep(~rest)
        if "monolingual" in selection.of:
            texts, self.monolingual = self.monolingual, []
            for text in texts:
                chosen = _choose(selection, costs(text, self.target_ids, targets), "lines")
                masks = [chosen, ~chosen] if keep_rest else [chosen]
                self.monolingual += [text.take(mask) for mask in masks if mask.any()]

    def _sample(self, selection: Selection) -> tuple[list[str], list[str]]:
        """Its texts in the source and in the target language."""
        rows = [row for path in selection.sample_pairs for row in read_pairs(self.recipe, path)]
        texts = list(read_text(selection.sample, self.recipe.encoding)) if selection.sample else []
        if selection.sample and not texts:
            raise InputError("the sample holds no text", selection.sample[0])
        if selection.translator:
            texts = list(_translated(selection.translator, texts, self.recipe.source))
        return [text for text, _ in rows], texts + [text for _, texts in rows for text in texts]

    def _parts(self) -> Iterator[Part]:
        recipe = self.recipe
        yield from (Part(self._pairs(path), path) for path in recipe.parallel)
        if files := recipe.dictionaries:
            languages = recipe.source, recipe.target
            pairs = read_term_pairs(files, *languages, recipe.encoding, reverse=recipe.reverse)
            yield Part(pairs, files[0], recipe.dictionary_repeats)
        if synthetic := recipe.synthetic:
            yield Part(self._synthetic(synthetic), synthetic.text[0])

    def _pairs(self, path: Path) -> Iterator[tuple[str, str]]:
        recipe, files = self.recipe, [path]
        if recipe.exclude and path.is_dir():
            files = [
                f for f in files_under(path) if not any(fnmatch(f.name, p) for p in recipe.exclude)
            ]
        return read_parallel(
            files, recipe.source, recipe.target, recipe.encoding, reverse=recipe.reverse
        )

    def _synthetic(self, synthetic: Synthetic) -> Iterator[tuple[str, str]]:
        language, lines = self.recipe.target, read_text(synthetic.text, self.recipe.encoding)
        sentences = (sentence for line in lines for sentence in split_sentences(line, language))
        targets = list(
            islice((s for s in sentences if len(s.split()) <= LONGEST_SENTENCE), synthetic.size)
        )
        return zip(_translated(synthetic.translator, targets, language), targets, strict=True)


def _count(share: float, size: int) -> int:
    return max(1, round(share * size))


def _choose(selection: Selection, costs: np.ndarray, unit: str) -> np.ndarray:
    share = selection.share or (RETRIEVED_SHARE if selection.method == "retrieval" else None)
    chosen = lowest(costs, _count(share, len(costs))) if share else costs < 0
    log.info("Selected %s of %s %s", f"{chosen.sum():,}", f"{len(chosen):,}", unit)
    return chosen


def _translated(name: TranslatorName, texts: Sequence[str], language: str) -> Iterator[str]:
    translator = open_translator(name, weights=SENTENCE, sources=texts)
    if translator.source_language not in ("", language):
        problem = f"translates from {translator.source_language}, but the text is in {language}"
        raise InputError(problem, str(name))
    results = thread_map(SentenceTranslator(translator).translate_sentence, texts)
    return (sentence.hypotheses[0].text for sentence in track(results, "Translated", len(texts)))
