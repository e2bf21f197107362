"""BM25 as its formula reads, one document at a time."""

import math
from collections import Counter

from clir.query import Group, Query
from clir.text.analyzer import Analyzer

terms = Analyzer().terms


class BruteForce:
    def __init__(self, texts, k1=0.9, b=0.4):
        self.counts = {name: Counter(terms(text)) for name, text in texts.items()}
        self.frequencies = Counter(term for counts in self.counts.values() for term in counts)
        mean = sum(counts.total() for counts in self.counts.values()) / len(texts)
        self.norms = {n: k1 * (1 - b + b * c.total() / mean) for n, c in self.counts.items()}

    def scores(self, query):
        size, scores = len(self.counts), Counter()
        groups = [*query.groups, *(Group(w, {term: 1}) for term, w in query.terms.items())]
        for weight, alternatives in groups:
            df = min(sum(p * self.frequencies[term] for term, p in alternatives.items()), size)
            idf = math.log(1 + (size - df + 0.5) / (df + 0.5))
            for name, counts in self.counts.items():
                if tf := sum(p * counts.get(term, 0) for term, p in alternatives.items()):
                    scores[name] += weight * idf * tf / (tf + self.norms[name])
        return {name: s for name, s in scores.items() if s > 0 and self._passes(name, query)}

    def _passes(self, name, query):
        def meets(condition):
            return all(alternatives & self.counts[name].keys() for alternatives in condition)

        return not query.clauses or any(
            meets(required) and not any(map(meets, excluded))
            for required, excluded in query.clauses
        )


def hits(index, query, k=10):
    """Ids and scores in rank order. The query may be plain text."""
    if isinstance(query, str):
        query = Query(Counter(index.analyzer.terms(query)))
    keys, scores = index.search([query], k)[0]
    return list(zip(index.document_ids(keys), scores.tolist(), strict=True))


def contents(index):
    """All that can be read from an index, as plain values."""
    keys = list(range(index.document_count))
    offsets, numbers, counts = index.term_vectors(keys)
    pairs = list(zip(index.term_texts(numbers), counts.tolist(), strict=True))
    vocabulary = sorted({term for term, _ in pairs})
    numbers = index.term_numbers(vocabulary)
    words, word_counts = index.words()
    ids = index.document_ids(keys)
    return {
        "documents": [index.document(name) for name in ids],
        "vectors": {name: dict(pairs[offsets[d] : offsets[d + 1]]) for d, name in enumerate(ids)},
        "numbers": numbers.tolist(),
        "df": dict(zip(vocabulary, index.document_frequencies(numbers).tolist(), strict=True)),
        "cf": dict(zip(vocabulary, index.collection_frequencies(numbers).tolist(), strict=True)),
        "words": dict(zip(words, word_counts.tolist(), strict=True)),
        "hits": hits(index, Query(dict.fromkeys(vocabulary, 1)), 1000),
    }
