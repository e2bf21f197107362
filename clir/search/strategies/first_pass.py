"""The parts of the query before feedback: from the translation, thesaurus and encyclopedia."""

from collections.abc import Mapping, Set

import numpy as np

from clir.context import QueryContext
from clir.learn.regressors import Columns
from clir.query import Query, group_shares
from clir.rerank.features import Resources
from clir.rerank.thesaurus import Thesaurus
from clir.search.strategies.query_parts import QueryParts, with_groups
from clir.search.strategies.relevance import beliefs_in, relevance_model
from clir.terms.statistics import BURSTINESS_POWER, TermStatistics

# Weights without training, chosen on the NFCorpus train and dev topics.
GROUPS = 0.5  # the rest goes to the merged hypotheses
ALTERNATIVES = 0.02
SYNONYMS = 0.1
ARTICLE_TERMS = 0.2

ARTICLES = 3
TERMS_FROM_ARTICLES = 10
HYPOTHESES_WITH_SYNONYMS = 3


def first_pass(context: QueryContext, resources: Resources, without: Set[str]) -> QueryParts:
    """The priors sum to the length of the query in terms."""
    groups = [] if "structured" in without else context.groups
    merged = dict(zip(context.terms, (context.posterior @ context.counts).tolist(), strict=True))
    synonyms: Mapping[str, float] = {}
    articles: Mapping[str, float] = {}
    if resources.thesaurus and "synonyms" not in without:
        synonyms = _synonyms(context, resources.thesaurus)
    if resources.encyclopedia and "encyclopedia" not in without:
        index = resources.encyclopedia.index
        keys, scores = index.search([Query(merged)], ARTICLES)[0]
        articles = relevance_model(
            index, index.term_vectors(keys), beliefs_in(scores), TERMS_FROM_ARTICLES
        )
    alternatives = [term for group in groups for term in group.alternatives]
    terms = list(dict.fromkeys([*merged, *alternatives, *synonyms, *articles]))
    statistics = context.term_statistics(terms)
    shares = group_shares(groups, {term: column for column, term in enumerate(terms)})
    group_weights = np.array([group.weight for group in groups])
    sources = {
        "merged": _column(merged, terms),
        "lexicon": group_weights @ shares,
        "synonym": _column(synonyms, terms),
        "article": _column(articles, terms),
    }
    translated = 1.0 if not groups else 0.0 if "merge" in without else 1 - GROUPS
    own = translated * sources["merged"] + ALTERNATIVES * sources["lexicon"]
    own = np.concatenate((GROUPS * group_weights, own * (statistics.documents > 0)))
    length = max(own.sum(), 1.0)
    burstiness = np.concatenate((shares @ statistics.burstiness, statistics.burstiness))
    emphasis = burstiness**BURSTINESS_POWER
    prior = own * emphasis * (length / max(own @ emphasis, 1e-9))
    added = SYNONYMS * sources["synonym"] + ARTICLE_TERMS * sources["article"]
    prior[len(groups) :] += added * (statistics.documents > 0)

    def features() -> Columns:
        columns = with_groups(
            shares, sources | _term_features(context, resources, terms, statistics)
        )
        return columns | {
            "prior": prior,
            "own": own,
            "length": np.full(len(prior), length),
            "relative_idf": columns["idf"] - own @ columns["idf"] / length,
            "relative_burstiness": burstiness - own @ burstiness / length,
            "certainty": np.concatenate((shares.max(axis=1, initial=0), np.zeros(len(terms)))),
        }

    return QueryParts(groups, terms, statistics.numbers, shares, prior, features, length)


def _term_features(
    context: QueryContext, resources: Resources, terms: list[str], statistics: TermStatistics
) -> Columns:
    present, padding = np.sign(context.counts), np.zeros(len(terms) - len(context.terms))
    columns = {
        "idf": statistics.idf,
        "burstiness": statistics.burstiness,
        "letters": np.array([len(term) for term in terms]),
        "first": np.concatenate((present[0], padding)),
        "hypotheses": np.concatenate((present.mean(axis=0), padding)),
    }
    if resources.encyclopedia:
        general = resources.encyclopedia.statistics(terms)
        columns["encyclopedia_idf"] = general.idf
        columns["encyclopedia_burstiness"] = general.burstiness
    if resources.thesaurus:
        found = resources.thesaurus.find([[term] for term in terms] or [[]])
        columns["concept"] = found[:, :1, 0].ravel() >= 0
    return columns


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
