"""From the Searcher's results to the replies of the service."""

import time
from collections.abc import Sequence

import numpy as np

from clir.bm25 import idf
from clir.errors import InputError
from clir.formats.opensearch import term_weights, to_opensearch
from clir.query import Condition
from clir.search.rewrite import Rewrite
from clir.server import schemas
from clir.server.service import Service
from clir.server.settings import OFFSET
from clir.server.snippets import Passage, make_snippet, make_title
from clir.translation import QUERY, SENTENCE

# Minor alternatives and feedback terms are not highlighted: only those this near the heaviest.
HIGHLIGHT_SHARE = 0.3
# OpenSearch allows 1,024 clauses by default, and a term takes one for each field.
OPENSEARCH_TERMS = 200
TRANSLATED_HITS = 20
FUNCTION_WORD_LETTERS = 3  # only English has a stop list


def search(
    service: Service, text: str, lang: str, forced: str, k: int, offset: int, features: bool
) -> schemas.SearchReply:
    start = time.perf_counter()
    language = service.language_of(text, lang)
    detected = time.perf_counter()
    result = service.searchers[language].search(text, offset + k + 1, forced.strip() or None)
    searched = time.perf_counter()
    alternatives = _alternatives(result.rewrite, features)
    predicted = time.perf_counter()

    weights = _highlighted_terms(service, result.rewrite)
    hits: list[schemas.Hit] = []
    for id, score in result.hits[offset : offset + k]:
        document = service.index.document(id)
        assert document is not None
        title = make_title(service.matcher, document.title, weights)
        snippet = make_snippet(service.matcher, document.text, weights)
        hits.append({"id": id, "score": score, **_shown(title, snippet)})
    end = time.perf_counter()
    seconds = {"detect": detected - start, **result.timings, "alternatives": predicted - searched}
    seconds |= {"snippets": end - predicted, "total": end - start}
    return {
        **_reading(result.rewrite, language, lang),
        "alternatives": alternatives,
        "hits": hits,
        "offset": offset,
        "more": len(result.hits) > offset + k and offset + k <= OFFSET,
        "results_language": service.language,
        "timings": _milliseconds(seconds),
    }


def translate_hits(service: Service, text: str, answer: schemas.SearchReply) -> None:
    """Put titles and snippets into the query's language, if a translator into it is loaded."""
    start, language = time.perf_counter(), answer["language"]
    systems = service.systems.get((service.language, language))
    if not systems:
        return
    if len(answer["hits"]) > TRANSLATED_HITS:
        raise InputError(f"k: at most {TRANSLATED_HITS} hits can be translated at a time")
    analyzer = service.analyzers[language]
    # What to highlight: the query's words, and translations of the words that matched.
    matched = {p for hit in answer["hits"] for each in _passages(hit) for p in each.phrases()}
    translator = systems[QUERY].translator
    words = [text, *(translator.translate(phrase).hypotheses[0].text for phrase in matched)]
    terms = {term for term in analyzer.terms(" ".join(words)) if len(term) > FUNCTION_WORD_LETTERS}

    def translated(passage: Passage) -> Passage:
        text = systems[SENTENCE].translate_text(passage.text)
        return Passage(text, [token[:2] for token in analyzer.tokens(text) if token.term in terms])

    for hit in answer["hits"]:
        hit["original"] = _shown(*_passages(hit))
        hit.update(_shown(*map(translated, _passages(hit))))
    elapsed = time.perf_counter() - start
    total = answer["timings"]["total"] / 1000 + elapsed
    answer["timings"] |= _milliseconds({"translate_results": elapsed, "total": total})
    answer["results_language"] = language


def rewrite(
    service: Service, text: str, lang: str, forced: str, fields: Sequence[str]
) -> schemas.RewriteReply:
    language = service.language_of(text, lang)
    rewritten = service.searchers[language].rewrite(text, forced.strip() or None)
    query, words = rewritten.query, rewritten.words
    return {
        **_reading(rewritten, language, lang),
        "query": {
            "terms": dict(query.terms),
            "groups": [
                {"weight": weight, "alternatives": dict(alternatives)}
                for weight, alternatives in query.groups
            ],
            "clauses": [
                {"required": _lists(required), "excluded": list(map(_lists, excluded))}
                for required, excluded in query.clauses
            ],
        },
        "words": words,
        "opensearch": {"query": to_opensearch(query, words, fields, OPENSEARCH_TERMS)},
    }


def languages(service: Service) -> schemas.Languages:
    return {
        "collection_language": service.language,
        "documents": service.index.document_count,
        "languages": [
            {"code": code, "translated_results": (service.language, code) in service.systems}
            for code in service.searchers
        ],
        "pairs": [
            {"sourceLang": source, "targetLang": target, "systemIds": list(systems)}
            for (source, target), systems in service.systems.items()
        ],
    }


def _reading(rewritten: Rewrite, language: str, asked: str) -> schemas.Reading:
    return {
        "language": language,
        "detected": not asked,
        "translation": rewritten.translation,
        "untranslated": list(rewritten.untranslated),
    }


def _alternatives(rewritten: Rewrite, features: bool) -> list[schemas.Alternative]:
    hypotheses, prediction = rewritten.context.hypotheses, rewritten.context.prediction_if_any
    predicted = prediction.precision.tolist() if prediction else [None] * len(hypotheses)
    alternatives: list[schemas.Alternative] = [
        {"text": hypothesis.text, "score": hypothesis.score, "predicted_p10": precision}
        for hypothesis, precision in zip(hypotheses, predicted, strict=True)
    ]
    if features:  # naming every value is slow
        for alternative, candidate in zip(alternatives, rewritten.candidates, strict=True):
            alternative["features"] = dict(candidate.features)
    if rewritten.context.boolean:  # the predictions favour whatever filters least
        return alternatives
    return sorted(alternatives, key=lambda alternative: -(alternative["predicted_p10"] or 0))


def _highlighted_terms(service: Service, rewritten: Rewrite) -> dict[str, float]:
    weights = term_weights(rewritten.query)
    shown = set(service.index.analyzer.terms(rewritten.translation))
    least = HIGHLIGHT_SHARE * max(weights.values(), default=0)
    terms = [term for term, weight in weights.items() if weight >= least or term in shown]
    index = service.index
    documents = index.document_frequencies(index.term_numbers(terms))
    rarities = idf(documents, index.document_count, np.log).tolist()
    return {term: weights[term] * rarity for term, rarity in zip(terms, rarities, strict=True)}


def _shown(title: Passage, snippet: Passage) -> schemas.Shown:
    return {
        "title": title.text,
        "title_highlights": title.highlights,
        "snippet": snippet.text,
        "highlights": snippet.highlights,
    }


def _passages(hit: schemas.Shown) -> tuple[Passage, Passage]:
    title = Passage(hit["title"], hit["title_highlights"])
    return title, Passage(hit["snippet"], hit["highlights"])


def _lists(condition: Condition) -> list[list[str]]:
    return [sorted(terms) for terms in condition]


def _milliseconds(seconds: dict[str, float]) -> dict[str, float]:
    return {name: round(1000 * value, 3) for name, value in seconds.items()}
