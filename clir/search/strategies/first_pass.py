"""Candidates for the query before feedback: from the translation, thesaurus and encyclopedia."""

from collections.abc import Mapping, Set

import numpy as np

from clir.context import QueryContext
from clir.query import Query
from clir.rerank.features import Resources
from clir.rerank.thesaurus import Thesaurus
from clir.search.strategies.candidates import Candidates, group_shares, with_groups
from clir.search.strategies.relevance import relevance_model
from clir.terms.statistics import term_statistics

# Weights without training, chosen on the NFCorpus train and dev topics.
GROUPS = 0.5  # the rest goes to the merged hypotheses
ALTERNATIVES = 0.02
SYNONYMS = 0.1
ARTICLE_TERMS = 0.2
BURSTINESS_POWER = 0.6

ARTICLES = 3
TERMS_FROM_ARTICLES = 10
HYPOTHESES_WITH_SYNONYMS = 3


def first_pass(context: QueryContext, resources: Resources, without: Set[str]) -> Candidates:
    """The priors sum to the length of the query in terms."""
    groups = [] if "structured" in without else context.groups
    present = np.sign(context.counts)
    merged = dict(zip(context.terms, (context.posterior @ context.counts).tolist(), strict=True))
    synonyms: Mapping[str, float] = {}
    articles: Mapping[str, float] = {}
    if resources.thesaurus and "synonyms" not in without:
        synonyms = _synonyms(context, resources.thesaurus)
    if resources.encyclopedia and "encyclopedia" not in without:
        index = resources.encyclopedia.index
        articles = relevance_model(index, Query(merged), ARTICLES, TERMS_FROM_ARTICLES).terms
    alternatives = [term for group in groups for term in group.alternatives]
    terms = list(dict.fromkeys([*merged, *alternatives, *synonyms, *articles]))
    statistics = term_statistics(context.retriever, context.retriever.term_numbers(terms))
    shares = group_shares(groups, terms)
    group_weights = np.array([group.weight for group in groups])
    padding = np.zeros(len(terms) - len(merged))
    columns = {
        "idf": statistics.idf,
        "burstiness": statistics.burstiness,
        "letters": np.array([len(term) for term in terms]),
        "merged": _column(merged, terms),
        "first": np.concatenate((present[0], padding)),
        "hypotheses": np.concatenate((present.mean(axis=0), padding)),
        "lexicon": group_weights @ shares,
        "synonym": _column(synonyms, terms),
        "article": _column(articles, terms),
    }
    if resources.encyclopedia:
        general = resources.encyclopedia.statistics(terms)
        columns["encyclopedia_idf"] = general.idf
        columns["encyclopedia_burstiness"] = general.burstiness
    if resources.thesaurus:
        columns["concept"] = (
            resources.thesaurus.find([[term] for term in terms] or [[]])[:, :1, 0].ravel() >= 0
        )
    translated = 1.0 if not groups else 0.0 if "merge" in without else 1 - GROUPS
    own = translated * columns["merged"] + ALTERNATIVES * columns["lexicon"]
    own = np.concatenate((GROUPS * group_weights, own * (statistics.documents > 0)))
    features = with_groups(shares, columns)
    length = max(own.sum(), 1.0)
    emphasis = features["burstiness"] ** BURSTINESS_POWER
    prior = own * emphasis * (length / max(own @ emphasis, 1e-9))
    added = SYNONYMS * columns["synonym"] + ARTICLE_TERMS * columns["article"]
    prior[len(groups) :] += added * (statistics.documents > 0)
    features |= {
        "prior": prior,
        "own": own,
        "length": np.full(len(prior), length),
        "relative_idf": features["idf"] - own @ features["idf"] / length,
        "relative_burstiness": features["burstiness"] - own @ features["burstiness"] / length,
        "certainty": np.concatenate((shares.max(axis=1, initial=0), np.zeros(len(terms)))),
    }
    return Candidates(groups, terms, statistics.numbers, shares, prior, features, length)


def _column(values: Mapping[str, float], terms: list[str]) -> np.ndarray:
    return np.array([values.get(term, 0.0) for term in terms])


def _synonyms(context: QueryContext, thesaurus: Thesaurus) -> dict[str, float]:
    """Terms in the other names of the concepts that the best hypotheses name."""
    texts = [list(query.terms) for query in context.queries[:HYPOTHESES_WITH_SYNONYMS]]
    found = thesaurus.find(texts)
    synonyms: dict[str, float] = {}
    for concept in dict.fromkeys(found[found >= 0].tolist()):
        for term, share in thesaurus.synonyms(concept).items():
            synonyms[term] = max(share, synonyms.get(term, 0.0))
    return synonyms
