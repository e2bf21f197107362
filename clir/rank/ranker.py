"""What a ranker is given, and what it must do."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from clir.adapter import Stage
from clir.context import QueryContext
from clir.errors import InputError
from clir.query import Query
from clir.retrieval import Document, Retriever


class Hit(NamedTuple):
    id: str
    score: float


@dataclass(frozen=True, eq=False)
class Hits:
    """The documents found for `query`, best first. A slice or a mask gives fewer `Hits`."""

    retriever: Retriever
    query: Query
    keys: np.ndarray
    scores: np.ndarray

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[Hit]:
        return map(Hit, self.ids, self.scores.tolist())

    def __getitem__(self, places: Any) -> Any:
        if isinstance(places, int | np.integer):
            return next(iter(self[[places]]))
        return Hits(self.retriever, self.query, self.keys[places], self.scores[places])

    @property
    def ids(self) -> list[str]:
        return self.retriever.document_ids(self.keys)

    @property
    def documents(self) -> list[Document]:
        """With empty titles and texts if the index stores none."""
        return [self.retriever.document(id) or Document(id, "", "") for id in self.ids]

    def rescored(self, scores: Any) -> "Hits":
        """The same documents, ordered by a new score for each; ties by id, descending."""
        scores = np.asarray(scores, np.float32)
        if scores.shape != self.keys.shape or not np.isfinite(scores).all():
            raise InputError(f"a ranker must give one finite score for each of {len(self)} hits")
        by_key = np.argsort(self.keys, kind="stable")
        order = by_key[np.argsort(scores[by_key], kind="stable")][::-1]
        return Hits(self.retriever, self.query, self.keys[order], scores[order])


class Ranker(Stage, Protocol):
    """Only `rank` is required. It may be called from several threads."""

    # The hits that it is given, however many the user asks for. The others stay below them.
    depth: int = 100

    # True if it can find documents of its own, and so is called even when there are no hits.
    finds_more: bool = False

    def rank(self, context: QueryContext, hits: Hits) -> Hits: ...

    def explain(self, context: QueryContext, hits: Hits) -> Mapping[str, Mapping[str, float]]:
        """For `clir explain`: by document id, some named numbers that its score came from."""
        return {}

    def check(self, retriever: Retriever) -> None:
        """Refuse an index that it cannot work with."""
        return


def apply_ranker(ranker: Ranker, context: QueryContext, hits: Hits) -> Hits:
    if not (len(hits) or ranker.finds_more):
        return hits
    head = ranker.rank(context, hits[: ranker.depth])
    # Run files and measures go by score, so an order that only the list has would be lost.
    if not isinstance(head, Hits) or (head.scores[1:] > head.scores[:-1]).any():
        problem = "must return hits by falling score, as hits.rescored(...) does"
        raise InputError(f"the ranker {ranker.name} {problem}")
    return followed_by(head, hits[ranker.depth :])


def followed_by(head: Hits, tail: Hits) -> Hits:
    """With the documents of the tail that the head lacks, their scores lowered if need be."""
    if not len(tail):
        return head
    tail = tail[~np.isin(tail.keys, head.keys)]
    if len(head) and len(tail) and tail.scores[0] >= head.scores[-1]:
        gap = max(1.0, abs(float(head.scores[-1]))) / 1024
        tail = tail.rescored(
            tail.scores.astype(np.float64) - tail.scores[0] + head.scores[-1] - gap
        )
    keys, scores = (
        np.concatenate((head.keys, tail.keys)),
        np.concatenate((head.scores, tail.scores)),
    )
    return replace(head, keys=keys, scores=scores)
