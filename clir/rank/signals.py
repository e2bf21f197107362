"""What the learned ranker knows of each candidate document.

No signal depends on a word, an id or the scale of a collection, so one model serves them all.
"""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from clir.bm25 import BM25, idf, term_score
from clir.context import QueryContext
from clir.learn.regressors import Columns
from clir.query import Query, group_shares
from clir.rank import nearness
from clir.rank.neighbours import NEIGHBOURS, likeness_to, mean_over, nearest, similarities
from clir.runtime.lazy import lazy
from clir.terms.statistics import term_statistics
from clir.terms.vectors import columns_of, term_sums, vocabulary_of

# A second BM25, which lets repeats count for more, and counts the title's terms three times.
_FIELDED, _TITLE_EXTRA = BM25(2.0, 0.7), 2
_TITLE_NORM = 0.5
# Belief in a document is its score to this power.
_BELIEF_POWER = 6
_WHOLE = 0.9  # of the coverage
# In documents of more terms, the title and the opening say less of the whole.
_LONG = 200
_TINY = 1e-9


def candidate_signals(context: QueryContext, query: Query, keys: np.ndarray) -> Columns:
    """Columns named `group:signal`. Most have a twin, `group:signal/best`, over the best value."""
    return CandidateTerms(context, query, keys).signals()


class CandidateTerms:
    """The query's terms in the candidates. Matrices are candidates by terms, unless they say."""

    def __init__(self, context: QueryContext, query: Query, keys: np.ndarray) -> None:
        self.context, self.concepts, retriever = context, context.concepts, context.retriever
        self.first, self.final = query.before_feedback or query, query
        alternatives = [term for group in self.first.groups for term in group.alternatives]
        listed = [
            *self.concepts.terms,
            *context.terms,
            *self.first.terms,
            *alternatives,
            *query.terms,
        ]
        self.columns = {term: column for column, term in enumerate(dict.fromkeys(listed))}
        self.statistics = context.term_statistics(list(self.columns))
        self.sequences = retriever.term_sequences(keys)
        self.lengths = np.diff(self.sequences.offsets)
        self.mean_length = retriever.mean_length or max(self.lengths.mean(), 1)
        self.norms = retriever.bm25.norms(self.lengths, self.mean_length)[:, None]
        numbers, self.places = vocabulary_of(self.sequences.terms)
        self.vocabulary = term_statistics(retriever, numbers)
        in_query = columns_of(numbers, self.statistics.numbers)[self.places]
        self.found = nearness.place(self.sequences, in_query, self._sought())

    def signals(self) -> Columns:
        columns = self._scores() | self._hypotheses() | self._coverage() | self._title()
        columns |= zip(_NEARNESS, self.found.signals, strict=True)
        columns |= self._neighbours(columns)
        values = np.array(list(columns.values()))
        relative = values / np.maximum(values.max(axis=1, keepdims=True), _TINY)
        columns |= zip([f"{name}/best" for name in columns], relative, strict=True)
        columns |= self._document()
        whole = self._query(columns)
        repeated = np.array(list(whole.values()))[:, None].repeat(len(self.lengths), axis=1)
        return columns | dict(zip(whole, repeated, strict=True))

    def _sought(self) -> nearness.Sought:
        concepts, context, size = self.concepts, self.context, len(self.columns)
        owners, strengths = np.full(size, -1), np.zeros(size)
        if concepts.terms:
            own = np.minimum(concepts.matches @ (concepts.parts / concepts.parts.max(axis=0)), 1)
            owners[: len(own)], strengths[: len(own)] = own.argmax(axis=1), own.max(axis=1)
        phrases: dict[int, float] = defaultdict(float)
        rarity = self.statistics.idf.tolist()
        for query, belief in zip(context.queries, context.posterior.tolist(), strict=True):
            for first, second in pairwise(map(self.columns.__getitem__, query.terms)):
                phrases[first * size + second] += belief * min(rarity[first], rarity[second])
        pairs = sorted(phrases)
        weights = _shares(np.array([phrases[pair] for pair in pairs]))
        return nearness.Sought(
            owners, strengths, concepts.importance, np.array(pairs, np.int64), weights
        )

    def _scores(self) -> Columns:
        """BM25 over its upper bound, under several weightings of the query's groups and terms."""
        shares, count = (
            group_shares(self.first.groups, self.columns),
            self.context.retriever.document_count,
        )

        def with_groups(values: np.ndarray) -> np.ndarray:
            return np.concatenate((values @ shares.T, values), axis=-1)

        holders = np.minimum(with_groups(self.statistics.documents), count)
        rarity = idf(holders, count, np.log) * (holders > 0)
        first, final = (self._weights(query) * rarity for query in (self.first, self.final))
        tf, in_title = with_groups(self.found.anywhere), with_groups(self.found.in_title)
        plain, titled = term_score(1, tf, self.norms), term_score(1, in_title, _TITLE_NORM)
        norms = _FIELDED.norms(self.lengths, self.mean_length)[:, None]
        fielded = term_score(1, tf + _TITLE_EXTRA * in_title, norms)
        final_scores = plain @ _shares(final)
        beliefs = _shares((final_scores / max(final_scores.max(), _TINY)) ** _BELIEF_POWER)
        added = final * np.concatenate((np.zeros(len(shares)), ~self._holds(self.first)))
        return {
            "score:plain": plain @ _shares(first),
            "score:fielded": fielded @ _shares(first),
            "score:rare": plain @ _shares(first * rarity),
            "score:even": plain @ _shares(first / np.maximum(rarity, _TINY)),
            "score:bursty": plain @ _shares(first * with_groups(self.statistics.burstiness) ** 1.5),
            # These stress the terms that the best candidates repeat, or have in their titles.
            "score:repeated": plain @ _shares(first * (beliefs @ term_score(1, tf, 2))),
            "score:titled": fielded @ _shares(first * (beliefs @ np.minimum(in_title, 1))),
            "feedback:score": final_scores,
            "feedback:added": plain @ added / max(final.sum(), _TINY),
            "title:score": titled @ _shares(final),
        }

    def _weights(self, query: Query) -> np.ndarray:
        """For the first query's groups, then the terms. The first of equal groups has their sum."""
        groups: dict[tuple[tuple[str, float], ...], float] = defaultdict(float)
        for weight, alternatives in query.groups:
            groups[tuple(alternatives.items())] += weight
        weights = [groups.pop(tuple(each.alternatives.items()), 0.0) for each in self.first.groups]
        return np.array(weights + [query.terms.get(term, 0.0) for term in self.columns])

    def _holds(self, *queries: Query) -> np.ndarray:
        """For each term, whether any of the queries has it, alone or in a group."""
        held = {term for query in queries for term in query.terms}
        held.update(*(group.alternatives for query in queries for group in query.groups))
        return np.array([term in held for term in self.columns], bool)

    @lazy
    def _hypothesis_shares(self) -> np.ndarray:
        """Terms by hypotheses: each term's share of the hypothesis's idf."""
        context = self.context
        weights = np.zeros((len(self.columns), len(context.queries)))
        weights[[self.columns[term] for term in context.terms]] = context.counts.T
        weights *= self.statistics.idf[:, None]
        return weights / np.maximum(weights.sum(axis=0), _TINY)

    def _hypotheses(self) -> Columns:
        """The one hypothesis that suits the document best, as words alone miss an idiom."""
        posterior, found = self.context.posterior, self.found
        shares = self._hypothesis_shares * (posterior / posterior.max()) ** 0.1
        return {
            "score:hypothesis": (term_score(1, found.anywhere, self.norms) @ shares).max(axis=1),
            "coverage:hypothesis": (np.sign(found.anywhere) @ shares).max(axis=1),
            "title:hypothesis": (np.sign(found.in_title) @ shares).max(axis=1),
        }

    def _covered(self, counts: np.ndarray) -> np.ndarray:
        return self.concepts.covered(counts[:, : len(self.concepts.terms)])

    def _coverage(self) -> Columns:
        concepts, importance = self.concepts, self.concepts.importance
        covered, urgency = (
            self._covered(self.found.anywhere),
            importance / importance.max(initial=_TINY),
        )
        tf = self.found.anywhere[:, : len(concepts.terms)] @ concepts.matches
        treated = term_score(1, tf, self.norms) @ concepts.parts
        return {
            "coverage:all": covered @ importance,
            "coverage:weakest": 1 - ((1 - covered) * urgency).max(axis=1, initial=0),
            "coverage:balance": np.exp(np.log(treated + 0.05) @ importance),
            "coverage:opening": self._covered(self.found.in_opening) @ importance,
        }

    def _title(self) -> Columns:
        """How much of the query is in the title, and how much of the title is in the query."""
        in_title, rarity = self.found.in_title, self.statistics.idf
        asked = np.minimum(1, 3 * np.sign(self._hypothesis_shares) @ self.context.posterior)
        own = slice(len(self.concepts.terms))
        asked[own] = np.maximum(asked[own], self.concepts.matches.max(axis=1, initial=0))
        _, (total,) = term_sums(self.sequences, self.places, self.vocabulary.idf[None])
        total = np.maximum(total, _TINY)
        recall, precision = (
            self._covered(in_title) @ self.concepts.importance,
            in_title @ (asked * rarity) / total,
        )
        return {
            "title:recall": recall,
            "title:precision": precision,
            "title:both": np.sqrt(recall * precision),
            "title:searched": in_title @ (self._holds(self.first, self.final) * rarity) / total,
        }

    def _neighbours(self, columns: Columns) -> Columns:
        vocabulary, score = self.vocabulary, columns["score:plain"]
        weights = vocabulary.idf * np.sqrt(vocabulary.burstiness) * (vocabulary.documents > 1)
        cosines = similarities(self.sequences.offsets, self.places, weights)
        links = nearest(cosines)
        beliefs = (score / max(score.max(), _TINY)) ** _BELIEF_POWER
        beliefs *= (0.1 + columns["coverage:all"]) ** 2
        return {
            "neighbours:score": mean_over(links, score),
            "neighbours:feedback": mean_over(links, columns["feedback:score"]),
            "neighbours:coverage": mean_over(links, columns["coverage:all"]),
            "neighbours:title": mean_over(links, columns["title:recall"]),
            "neighbours:closest": mean_over(cosines * cosines * cosines, score, 0.02),
            "neighbours:likeness": links.sum(axis=1) / NEIGHBOURS,
            "neighbours:best": likeness_to(cosines, beliefs),
            "neighbours:all": cosines.mean(axis=1),
        }

    def _document(self) -> Columns:
        """Whatever the query: common, bursty terms mark a document on a main subject.

        Those of the terms are less the candidates' mean.
        """
        vocabulary, titles = self.vocabulary, self.sequences.title_sizes
        rarity = vocabulary.idf / np.log(self.context.retriever.document_count + 1)
        values = np.array([np.log(vocabulary.burstiness), rarity, vocabulary.documents <= 2])
        whole, title = term_sums(self.sequences, self.places, values)
        means = np.vstack((whole / np.maximum(self.lengths, 1), title[:2] / np.maximum(titles, 1)))
        names = ("burstiness", "idf", "rare", "title_burstiness", "title_idf")
        means -= means.mean(axis=1, keepdims=True)
        return {f"document:{name}": row for name, row in zip(names, means, strict=True)} | {
            "document:length": np.log1p(self.lengths / self.mean_length),
            "document:title_length": np.log1p(titles),
        }

    def _query(self, columns: Columns) -> dict[str, float]:
        """The same for all candidates. They tell a broad need from the search for one document."""
        falling = np.sort(columns["score:plain/best"])[::-1]
        return {
            "query:size": np.log1p(np.minimum(self.concepts.sizes, 2).sum()),
            "query:certainty": self.context.posterior.max(),
            "query:matched": np.log1p(np.count_nonzero(falling)),
            "query:covered": np.log1p(np.count_nonzero(columns["coverage:all"] > _WHOLE)),
            "query:second": falling[:2][-1],
            "query:tenth": falling[:10][-1],
            "query:title": columns["title:both"].max(),
            "query:title_length": columns["document:title_length"].mean(),
            "query:length": np.log(max(1, self.mean_length / _LONG)),
        }


_NEARNESS = [f"nearness:{name}" for name in nearness.SIGNALS]


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / max(weights.sum(), _TINY)
