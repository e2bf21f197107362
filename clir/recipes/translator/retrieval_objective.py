"""Retrieval quality as an objective for tuning the decoder's weights."""

from collections.abc import Mapping, Sequence

import numpy as np

from clir.evaluate.measures import evaluate
from clir.retrieval import Retriever
from clir.text.operators import OPERATORS
from clir.text.queries import parse_query

HITS = 100


class RetrievalObjective:
    """The mean of a measure, such as P@10 or nDCG@10, when each hypothesis is the query.

    `judgments[i]` holds the grades of the documents for source text i.
    """

    def __init__(
        self, retriever: Retriever, judgments: Sequence[Mapping[str, int]], measure: str = "P@10"
    ) -> None:
        self.retriever, self.judgments, self.measure = retriever, judgments, measure
        cutoff = measure.partition("@")[2]
        self.hits = int(cutoff) if cutoff.isdecimal() else HITS

    def statistics(self, source: int, texts: Sequence[str]) -> np.ndarray:
        """For each text, the measure and a count of 1."""
        retriever = self.retriever
        queries = [
            parse_query(text, retriever.analyzer, boolean=not OPERATORS.isdisjoint(text.split()))
            for text in texts
        ]
        run = {
            str(place): dict(zip(retriever.document_ids(keys), scores.tolist(), strict=True))
            for place, (keys, scores) in enumerate(retriever.search(queries, self.hits))
        }
        qrels = {place: dict(self.judgments[source]) for place in run}
        values = evaluate(qrels, run, [self.measure])[self.measure]
        return np.array([(values[place], 1.0) for place in run])

    def score(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., 0] / sums[..., 1]
