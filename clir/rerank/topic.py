"""What feature groups know of one topic. Each fact is worked out on first use."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np

from clir.errors import InputError
from clir.query import Query
from clir.rerank.top_documents import TopDocuments, top_documents
from clir.retrieval import Ranking, Retriever
from clir.runtime.lazy import lazy
from clir.terms.statistics import TermStatistics, term_statistics
from clir.text.operators import split_operators
from clir.text.queries import parse_query
from clir.translation import Hypothesis, Translation, Translator

T = TypeVar("T")

DEPTH = 10


class TranslatedTopic:
    """A topic's hypotheses, as bags of terms against one collection."""

    def __init__(
        self, text: str, retriever: Retriever, translator: Translator | None = None, n: int = 1
    ) -> None:
        """With no translator, the text is its own only hypothesis."""
        self.text, self.retriever, self.translator = text, retriever, translator
        if translator is None:
            self.translation = Translation(tuple(text.split()), (Hypothesis(text, 0.0),))
        else:
            self.translation = translator.translate(text, n)
        if not isinstance(self.translation, Translation):
            raise InputError("a translator must return a clir.Translation; see Translation.of")
        self.hypotheses = self.translation.hypotheses[:n]
        self.boolean = len(split_operators(text)) > 1
        self._memo: dict[Callable[..., Any], Any] = {}

    def once(self, derive: Callable[[Self], T]) -> T:
        """`derive(self)`, remembered for the other features and strategies that need it."""
        if derive not in self._memo:
            self._memo[derive] = derive(self)
        return self._memo[derive]

    @lazy
    def queries(self) -> list[Query]:
        analyzer = self.retriever.analyzer
        return [parse_query(h.text, analyzer, boolean=self.boolean) for h in self.hypotheses]

    @lazy
    def scores(self) -> np.ndarray:
        """Model scores, less the best."""
        scores = np.array([hypothesis.score for hypothesis in self.hypotheses])
        return scores - scores.max()

    @lazy
    def posterior(self) -> np.ndarray:
        odds = np.exp(self.scores)
        return odds / odds.sum()

    @lazy
    def terms(self) -> list[str]:
        """The distinct terms of all hypotheses."""
        return list(dict.fromkeys([term for query in self.queries for term in query.terms]))

    @lazy
    def counts(self) -> np.ndarray:
        """Hypotheses by terms."""
        columns = {term: column for column, term in enumerate(self.terms)}
        counts = np.zeros((len(self.queries), len(columns)))
        for row, query in enumerate(self.queries):
            for term, count in query.terms.items():
                counts[row, columns[term]] = count
        return counts

    @lazy
    def lengths(self) -> np.ndarray:
        """Terms in each hypothesis, and at least 1, to divide by."""
        return np.maximum(self.counts.sum(axis=1), 1)

    @lazy
    def statistics(self) -> TermStatistics:
        return term_statistics(self.retriever, self.retriever.term_numbers(self.terms))

    @lazy
    def rankings(self) -> list[Ranking]:
        return self.retriever.search(self.queries, DEPTH)

    @lazy
    def top(self) -> TopDocuments:
        return top_documents(self.rankings)
