"""Words for a query's terms, for people and for engines with an analyzer of their own."""

from collections.abc import Iterator

from clir.context import QueryContext
from clir.query import Query

# Searches for the terms that still have no word, and the documents read after each.
SEARCHES, DOCUMENTS = 10, 3


def surface_words(query: Query, translation: str, context: QueryContext) -> dict[str, str]:
    """A term for which no word is found stands for itself."""
    terms = [*query.terms, *(term for group in query.groups for term in group.alternatives)]
    for required, excluded in query.clauses:
        terms += sorted(t for part in (required, *excluded) for any_of in part for t in any_of)
    words = {term: term for term in terms}
    missing = set(terms)
    analyse = context.retriever.analyzer.terms
    for text in _texts(translation, context, missing):
        for word in text.replace("-", " ").replace("/", " ").split():
            match analyse(word):
                case [term] if term in missing:
                    missing.remove(term)
                    words[term] = word.strip(".,;:!?()[]\"'“”‘’").lower()
        if not missing:
            break
    return words


def _texts(translation: str, context: QueryContext, missing: set[str]) -> Iterator[str]:
    """Texts that may hold the missing terms, the cheapest first."""
    yield translation
    yield from (hypothesis.text for hypothesis in context.hypotheses)
    yield from (option.text for word in context.source_words for option in word.alternatives)
    retriever = context.retriever
    for _ in range(SEARCHES):
        sought = sorted(missing)
        keys = retriever.search([Query(dict.fromkeys(sought, 1.0))], DOCUMENTS)[0].keys
        for document in filter(None, map(retriever.document, retriever.document_ids(keys))):
            yield f"{document.title} {document.text}"
        if len(missing) == len(sought):
            return
