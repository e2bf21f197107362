"""What strategies and rankers know of one query."""

from collections.abc import Sequence

from clir.context.alternatives import group_alternatives
from clir.learn.regressors import MissingFeature
from clir.query import Group, Query
from clir.rerank.reranker import Prediction, Reranker
from clir.rerank.topic import DEPTH, TranslatedTopic
from clir.retrieval import Ranking, Retriever
from clir.runtime.lazy import lazy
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
        return group_alternatives(self.source_words, self.retriever)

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
        """The top k, without a search if the reranker's features have needed it already."""
        if k <= DEPTH and "rankings" in vars(self):
            for own, (keys, scores) in zip(self.queries, self.rankings, strict=True):
                if own is query:
                    return Ranking(keys[:k], scores[:k])
        return self.retriever.search([query], k)[0]
