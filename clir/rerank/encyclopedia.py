"""A second index, such as Wikipedia, whose titles and abstracts vouch for a hypothesis."""

from array import array
from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of, ranges
from clir.index.reader import Index
from clir.query import Query
from clir.rerank.top_documents import TopDocuments, top_documents
from clir.rerank.topic import TranslatedTopic
from clir.retrieval import TermVectors
from clir.runtime.progress import track
from clir.terms.statistics import TermStatistics, term_statistics
from clir.terms.vectors import term_frequencies

ARTICLES = 5


class Articles(NamedTuple):
    """What the hypotheses of a topic retrieve. Matrices are articles by the topic's terms."""

    top: TopDocuments
    in_title: np.ndarray
    in_text: np.ndarray


class Encyclopedia:
    """Article a has the title terms `title_terms[title_offsets[a]:title_offsets[a + 1]]`."""

    def __init__(self, index: Index, title_offsets: np.ndarray, title_terms: np.ndarray) -> None:
        self.index = index
        self.title_offsets, self.title_terms = title_offsets, title_terms

    @classmethod
    def build(cls, index: Index) -> "Encyclopedia":
        offsets, terms = array("q", [0]), array("i")
        ids = index.document_ids(np.arange(index.document_count, dtype=np.int32))
        for article in map(index.document, track(ids, "Reading titles")):
            if article:
                terms.extend(index.term_numbers(index.analyzer.terms(article.title)).tolist())
            offsets.append(len(terms))
        return cls(index, np.asarray(offsets), np.asarray(terms))

    def statistics(self, terms: list[str]) -> TermStatistics:
        return term_statistics(self.index, self.index.term_numbers(terms))

    def articles(self, topic: TranslatedTopic) -> Articles:
        queries = [Query(query.terms) for query in topic.queries]
        top = top_documents(self.index.search(queries, ARTICLES))
        numbers = self.index.term_numbers(topic.terms)
        return Articles(
            top,
            term_frequencies(self.titles(top.keys), numbers),
            term_frequencies(self.index.term_vectors(top.keys), numbers),
        )

    def titles(self, keys: np.ndarray) -> TermVectors:
        starts = self.title_offsets[keys]
        sizes = self.title_offsets[keys + 1] - starts
        terms = self.title_terms[ranges(starts, sizes)]
        return TermVectors(offsets_of(sizes), terms, np.ones(len(terms), np.int32))
