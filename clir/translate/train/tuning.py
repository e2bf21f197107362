"""A pass of tuning, which gives a system one named set of weights."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from clir.retrieval import Words
from clir.translate import mert
from clir.translate.system import System
from clir.translate.trained import translator_of
from clir.translation import QUERY, SENTENCE

# Source texts, each with its reference translations.
References = Sequence[tuple[str, Sequence[str]]]
Metric = Callable[[Sequence[Sequence[str]]], mert.Objective]


class Pass(NamedTuple):
    sources: Sequence[str]
    objective: mert.Objective
    collection: Words | None = None
    seed: int = 0

    @classmethod
    def on_pairs(
        cls, rows: References, metric: Metric, collection: Words | None = None, seed: int = 0
    ) -> "Pass":
        objective = metric([references for _, references in rows])
        return cls([text for text, _ in rows], objective, collection, seed)

    def run(self, system: System, name: str) -> System:
        """It starts from the set of that name, or for queries from the query weights, if any."""
        translator = translator_of(system, weights=name, collection=self.collection)
        before = {} if name == SENTENCE else system.weights.get(QUERY, {})
        translator = replace(translator, given_weights=system.weights.get(name, before))
        weights = mert.tune(translator, self.sources, self.objective, self.seed)
        return system.with_weights(name, weights)
