"""Fit the coefficients in clir/translate/recover/weights.py, and print them.

    python -m benchmarks.recovery_fit INDEX TRANSLATOR...

A translation counts as right if the English topic holds its terms. The fit maximises the
likelihood of that by Fisher scoring, with derivatives by finite differences. It reads a language's
NFCorpus train topics, or its dev topics if it has no others.
"""

import os
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from clir.formats.topics import read_topics
from clir.index.reader import Index
from clir.text.tokenizer import tokenize
from clir.translate.recover.candidates import Candidate, total_weight
from clir.translate.recover.reader import Reading
from clir.translate.recover.recovery import PREFIX, Recovery
from clir.translate.recover.train import collect
from clir.translate.recover.weights import WEIGHTS, Weights
from clir.translate.system import System

ROUNDS = 4
STEP = 1e-4
RIDGE = 3.0
FLOOR = 1e-3  # some words have no counterpart in the English topic
JUMP = 60.0  # a steeper slope only means that a candidate crossed a pruning threshold
TYPO_SHARE = 0.02  # the topics have no typing errors of their own
Terms = frozenset[str]


class Language:
    """The content words of one language's topics, each with the English topic's terms."""

    def __init__(self, path: str, index: Index, terms: Callable[[str], Terms]) -> None:
        system, self.terms = System.open(path), terms
        rows = collect(system, system.source.words(), system.target.words())
        names = [f"{PREFIX}{name}_weights" for name in ("senses", "synonyms")]
        if [len(part.source) for part in rows] != [len(system.extras[name]) for name in names]:
            sys.exit(f"{path} was trained with other coefficients; train it again")
        writable = {name: system.extras[name].copy() for name in names}
        self.lists = (rows[0], writable[names[0]]), (rows[1], writable[names[1]])
        self.listed: list[float] = []
        recovery = Recovery(replace(system, extras={**system.extras, **writable}), index.words)
        self.reader = recovery.reader
        self.examples = [
            (word, gold, self._length(self.reader.readings(word), gold))
            for word, gold in self._words(recovery, system.source_language)
        ]

    def outcomes(self, weights: Weights) -> list[tuple[float, float]]:
        """For each example, the probability of a right translation, and of there being none."""
        listed = [v for k, v in weights._asdict().items() if k.startswith(("sense_", "synonym_"))]
        if listed != self.listed:
            self.listed = listed
            for rows, stored in self.lists:
                stored[:] = rows.weigh(weights)
        self.reader.generator.weights = weights
        readings = cache(self.reader.readings)
        return [self._outcome(readings(word), gold, length) for word, gold, length in self.examples]

    def _words(self, recovery: Recovery, language: str) -> Iterator[tuple[str, Terms]]:
        folder = Path(os.environ["CLIR_DATA"], "nfcorpus", "topics")
        split = "train" if (folder / f"train.{language}.tsv").exists() else "dev"
        english = read_topics(folder / f"{split}.en.tsv")
        chance = random.Random(1)
        for topic, text in read_topics(folder / f"{split}.{language}.tsv").items():
            for word in filter(str.isalpha, recovery.respell(tokenize(text))):
                leading = self.reader.readings(word)[0].parts[0].candidates[:1]
                if all(self.terms(text) for _, text, _ in leading):
                    yield word, self.terms(english[topic])
                    if len(word) > 4 and chance.random() < TYPO_SHARE:
                        yield mistyped(word, chance), self.terms(english[topic])

    def _length(self, readings: list[Reading], gold: Terms) -> int:
        """2 if the word takes two English words, so that either alone is only partly right."""
        for _, parts in readings:
            right: set[str] = set()
            for part in parts:
                found = [self.terms(text) for _, text, _ in part.candidates]
                found = [terms for terms in found if terms and terms <= gold]
                right |= max(found, key=len, default=frozenset())
            if len(right) > 1:
                return 2
        return 1

    def _outcome(self, readings: list[Reading], gold: Terms, length: int) -> tuple[float, float]:
        belief, [whole] = readings[0]
        right = belief * self._credit(whole.candidates, gold, length)
        for weight, parts in readings[1:]:
            credits = [self._credit(part.candidates, gold, 1) for part in parts]
            right += weight * sum(credits) / len(credits) * (1 + min(credits)) / 2
        return right, belief / total_weight(whole.candidates)

    def _credit(self, candidates: list[Candidate], gold: Terms, length: int) -> float:
        credit = 0.0
        for weight, text, _ in candidates:
            if shared := len(self.terms(text) & gold):
                precision, recall = shared / len(self.terms(text)), min(shared / length, 1)
                credit += weight * precision**2 * recall**1.5
        return credit / total_weight(candidates)


def mistyped(word: str, chance: random.Random) -> str:
    place = chance.randrange(1, len(word) - 1)
    one, next_one, other = word[place], word[place + 1], chance.choice(word)
    typed = chance.choice([next_one, other + next_one, other + one + next_one, next_one + one])
    return word[:place] + typed + word[place + 2 :]


def fit(languages: list[Language]) -> Weights:
    def outcomes(values: np.ndarray) -> np.ndarray:
        weights = Weights(*values.tolist())
        return np.array([row for language in languages for row in language.outcomes(weights)])

    def likelihoods(values: np.ndarray) -> np.ndarray:
        return np.log(np.where(translatable, *outcomes(values).T) + FLOOR)

    values = np.array(WEIGHTS)
    translatable = outcomes(values)[:, 0] > 2 * FLOOR
    for _ in range(ROUNDS):
        now = likelihoods(values)
        print(f"{len(now)} words, mean log-likelihood {now.mean():.4f}", file=sys.stderr)
        nudges = STEP * np.eye(len(values))
        slopes = np.array([likelihoods(values + nudge) - now for nudge in nudges]) / STEP
        slopes[abs(slopes) > JUMP] = 0
        step = np.linalg.solve(slopes @ slopes.T + RIDGE * np.eye(len(values)), slopes.sum(axis=1))
        values = max(
            (values + size * step for size in (0, 0.5, 1, 2)), key=lambda v: likelihoods(v).sum()
        )
    return Weights(*values.round(2).tolist())


def main(index_path: str, *translators: str) -> None:
    index = Index.open(index_path)
    terms = cache(lambda text: frozenset(index.analyzer.terms(text)))
    for name, value in (
        fit([Language(path, index, terms) for path in translators])._asdict().items()
    ):
        print(f"{name}: float = {value}")


if __name__ == "__main__":
    main(*sys.argv[1:])
