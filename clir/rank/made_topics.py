"""Judged topics made from a collection's own titles and sentences, for training without labels.

What a topic is made of is hidden from the collection, so it is never a copy of indexed text.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple

import numpy as np

from clir.retrieval import Document, TextAnalyzer
from clir.text.sentences import split_sentences

SENTENCE_TERMS = range(6, 30)
LEAST_SENTENCES = 4
# The titles that share a subject, for it to be a topic.
SUBJECT_TITLES = range(3, 60)
ALIKE = 0.35  # the cosine of two titles
_WORD = re.compile(r"[^\W\d_]{4,}")


class MadeTopic(NamedTuple):
    kind: str
    text: str
    relevant: list[str]


class MadeCollection(NamedTuple):
    documents: list[Document]
    topics: list[MadeTopic]


def from_sentences(
    documents: Sequence[Document], analyzer: TextAnalyzer, count: int, draw: random.Random
) -> MadeCollection:
    """Long topics, each a sentence that is taken out of its document.

    If several documents have titles like that document's, it is hidden whole, and they are the
    relevant ones. Otherwise the topic is a search for the document itself.
    """
    kept, alike = dict(enumerate(documents)), _alike_titles(documents, analyzer)
    split = [split_sentences(document.text, analyzer.language) for document in documents]
    copies = Counter(chain.from_iterable(split))
    topics: list[MadeTopic] = []
    for place in draw.sample(range(len(kept)), len(kept)):
        if len(topics) == count:
            break
        (id, title, _), sentences = documents[place], split[place]
        if len(sentences) < LEAST_SENTENCES:
            continue
        related = [documents[other].id for other in alike(place)]
        is_broad = len(related) in SUBJECT_TITLES
        # The first and last sentences of an abstract say what it is about.
        sentence = sentences.pop(
            draw.choice([0, -1, 0 if is_broad else draw.randrange(len(sentences))])
        )
        if len(analyzer.terms(sentence)) not in SENTENCE_TERMS or copies[sentence] > 1:
            continue
        if is_broad:
            del kept[place]
            topics.append(MadeTopic("long broad", sentence, related))
        else:
            kept[place] = Document(id, title, " ".join(sentences))
            topics.append(MadeTopic("sentence", sentence, [id]))
    left = {document.id for document in kept.values()}
    topics = [t._replace(relevant=[id for id in t.relevant if id in left]) for t in topics]
    return MadeCollection(list(kept.values()), [topic for topic in topics if topic.relevant])


def from_titles(
    documents: Sequence[Document], analyzer: TextAnalyzer, count: int, draw: random.Random
) -> MadeCollection:
    """With all titles hidden, a topic is a title, or one or two subjects that titles share."""
    titled: dict[str, list[str]] = defaultdict(list)
    for id, title, _ in documents:
        if analyzer.terms(title):
            titled[title].append(id)
    known = [MadeTopic("title", title, ids) for title, ids in titled.items()]
    shared = list(_shared_subjects(documents, analyzer))
    kinds = [known, *([t for t in shared if t.kind == kind] for kind in ("broad", "two-part"))]
    each = -(-count // len(kinds))
    topics = [t for kind in kinds for t in draw.sample(kind, min(len(kind), each))][:count]
    return MadeCollection([Document(id, "", text) for id, _, text in documents], topics)


def joined(made: MadeCollection, most: int, draw: random.Random) -> MadeCollection:
    """Long documents on several subjects: each joins from two to `most` under the first's title."""
    left = iter(draw.sample(made.documents, len(made.documents)))
    documents: list[Document] = []
    owners: dict[str, str] = {}
    for first in left:
        others = list(islice(left, draw.randint(1, most - 1)))
        owners |= {part.id: first.id for part in (first, *others)}
        text = " ".join([first.text, *(f"{part.title} {part.text}" for part in others)])
        documents.append(first._replace(text=text))
    topics = [
        MadeTopic("joined", text, sorted({owners[id] for id in relevant}))
        for _, text, relevant in made.topics
    ]
    return MadeCollection(documents, topics)


def _shared_subjects(documents: Sequence[Document], analyzer: TextAnalyzer) -> Iterator[MadeTopic]:
    """A subject is a word of titles that their texts nearly always repeat, unlike `study`."""
    titles: dict[str, set[str]] = defaultdict(set)
    texts: dict[str, int] = defaultdict(int)
    spelt: dict[str, str] = {}
    sequences = []
    for id, title, text in documents:
        words = [(word, analyzer.terms(word)) for word in _WORD.findall(title.lower())]
        sequences.append([terms[0] for _, terms in words if terms])
        spelt |= {terms[0]: word for word, terms in words if terms}
        own = set(analyzer.terms(text))
        for term in set(sequences[-1]):
            titles[term].add(id)
            texts[term] += term in own
    subjects = {term for term, ids in titles.items() if texts[term] >= 0.8 * len(ids)}
    phrases = {pair for terms in sequences for pair in pairwise(terms)}
    pairs = {p for terms in sequences for p in combinations(dict.fromkeys(terms[:20]), 2)}
    for term in sorted(subjects):
        if len(titles[term]) in SUBJECT_TITLES:
            yield MadeTopic("broad", spelt[term], sorted(titles[term]))
    for first, second in sorted(pairs):
        if {first, second} <= subjects and len(
            both := titles[first] & titles[second]
        ) in SUBJECT_TITLES:
            kind = "broad" if (first, second) in phrases else "two-part"
            yield MadeTopic(kind, f"{spelt[first]} {spelt[second]}", sorted(both))


def _alike_titles(
    documents: Sequence[Document], analyzer: TextAnalyzer
) -> Callable[[int], list[int]]:
    """For the place of a document, those of the others whose titles have a high tf-idf cosine."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    titles = [document.title for document in documents]
    if not any(map(analyzer.terms, titles)):
        return lambda _: []
    vectors = TfidfVectorizer(analyzer=analyzer.terms).fit_transform(titles)

    def alike(place: int) -> list[int]:
        cosines = vectors @ vectors[place].toarray()[0]
        return [other for other in np.flatnonzero(cosines >= ALIKE).tolist() if other != place]

    return alike
