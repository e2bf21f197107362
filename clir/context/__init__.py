"""What strategies and rankers know of one query."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from clir.context.alternatives import group_alternatives
from clir.context.concepts import Concepts
from clir.learn.regressors import MissingFeature
from clir.query import Group, Query
from clir.rerank.reranker import Prediction, Reranker
from clir.rerank.topic import DEPTH, TranslatedTopic
from clir.retrieval import Ranking, Retriever
from clir.runtime.lazy import lazy
from clir.terms.statistics import TermStatistics, term_statistics
from clir.text.function_words import function_words
from clir.text.queries import negated_tokens
from clir.translation import SourceWord, Translator

# With less than this much of a term in its words' alternatives, a text is only stop words.
LEAST_CONTENT = 0.5


class QueryContext(TranslatedTopic):
    """The hypotheses, the word alternatives and the reranker's view. Each is made on first use."""

    def __init__(
        self,
        text: str,
        retriever: Retriever,
        translator: Translator | None = None,
        n: int = 1,
        reranker: Reranker | None = None,
    ) -> None:
        super().__init__(text, retriever, translator, n)
        self.reranker = reranker
        self._searched: list[tuple[Query, int, Ranking]] = []

    @lazy
    def source_words(self) -> Sequence[SourceWord]:
        """Alternatives for the words that are searched for, if the translator has a lexicon."""
        if self.translator is None:
            return ()
        negated = negated_tokens(self.translation.source)
        words = self.translator.alternatives(self.translation.source)
        return [word for word in words if not negated[word.position]]

    @lazy
    def groups(self) -> list[Group]:
        return [group for own in self._groups_by_position.values() for group in own]

    @lazy
    def concepts(self) -> Concepts:
        """The source words that the collection can match, or else the best translation's terms."""
        source = self.translation.source
        words = [(source[position], own) for position, own in self._groups_by_position.items()]
        if not words:
            terms = list(self.queries[0].terms)
            held = zip(terms, self.term_statistics(terms).documents.tolist(), strict=True)
            words = [(term, [Group(1.0, {term: 1.0})]) for term, documents in held if documents]
        return Concepts.of(words, self.retriever)

    @lazy
    def _groups_by_position(self) -> dict[int, list[Group]]:
        return group_alternatives(self.source_words, self.retriever, self._ignored)

    @lazy
    def _ignored(self) -> frozenset[str]:
        """The terms of function words, unless the query has no others."""
        analyzer = self.retriever.analyzer
        if analyzer.language != "en":
            return frozenset()
        words = function_words(self.text, (hypothesis.text for hypothesis in self.hypotheses))
        terms = frozenset(analyzer.terms(" ".join(sorted(words))))
        return frozenset() if terms.issuperset(self.queries[0].terms) else terms

    def term_statistics(self, terms: Sequence[str]) -> TermStatistics:
        """A term that asks for nothing here is as one that no document holds."""
        numbers = self.retriever.term_numbers(terms)
        if self._ignored:
            numbers = np.where([term in self._ignored for term in terms], -1, numbers)
        return term_statistics(self.retriever, numbers)

    @property
    def is_empty(self) -> bool:
        """True if the text is only stop words. Its lower hypotheses are then noise."""
        if self.queries[0].terms:
            return False
        return sum(group.weight for group in self.groups) < LEAST_CONTENT

    @lazy
    def prediction(self) -> Prediction | None:
        """Raises `MissingFeature` if the reranker was trained for another kind of translator."""
        return self.reranker.predict(self) if self.reranker else None

    @lazy
    def prediction_if_any(self) -> Prediction | None:
        """For callers that can do without."""
        try:
            return self.prediction
        except MissingFeature:
            return None

    @property
    def has_choice(self) -> bool:
        """Operators leave the reranker no choice, as it would favour whatever filters least."""
        return len(self.hypotheses) > 1 and not self.boolean and not self.is_empty

    @property
    def best(self) -> int:
        """The place of the reranker's choice, or else of the first hypothesis."""
        prediction = self.prediction_if_any if self.has_choice else None
        return prediction.best if prediction else 0

    def search(self, query: Query, k: int) -> Ranking:
        """The top k, without a search if an earlier stage has needed as many already."""
        known = self._searched
        if "rankings" in vars(self):
            known = [*known, *zip(self.queries, repeat(DEPTH), self.rankings)]
        for own, depth, (keys, scores) in known:
            if own is query and k <= depth:
                return Ranking(keys[:k], scores[:k])
        (ranking,) = self.retriever.search([query], k)
        self._searched.append((query, k, ranking))
        return ranking
