"""From plain text, with or without operators, to a query."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from clir.query import Clause, Condition, Query
from clir.retrieval import TextAnalyzer
from clir.text.operators import OPERATORS


def parse_query(text: str, analyzer: TextAnalyzer, *, boolean: bool) -> Query:
    """A repeated term counts that many times. With `boolean`, AND, OR and NOT are operators.

    An operand is a run of words, since one word may translate to several. Beside AND and after
    NOT it matches when all its words do. Otherwise any word will do, as in a plain query.
    """
    if not boolean:
        return Query(Counter(analyzer.terms(text)))
    terms: Counter[str] = Counter()
    clauses = []
    for branch in _branches(text.split()):
        wanted: list[list[str]] = []
        excluded = []
        for words, negated in branch:
            operand = analyzer.terms(" ".join(words))
            if operand and negated:
                excluded.append(_all_of(operand))
            elif operand:
                wanted.append(operand)
                terms.update(operand)
        if len(wanted) == 1:
            clauses.append(Clause((frozenset(wanted[0]),), tuple(excluded)))
        elif wanted or excluded:
            required = _all_of(term for operand in wanted for term in operand)
            clauses.append(Clause(required, tuple(excluded)))
    return Query(terms, clauses=tuple(clauses))


def negated_tokens(tokens: Sequence[str]) -> list[bool]:
    """For each token, whether it stands in an operand of NOT."""
    flags = []
    negated = False
    for place, token in enumerate(tokens):
        if token in OPERATORS:
            twice = negated and tokens[place - 1] == "NOT"
            negated = token == "NOT" and not twice
        flags.append(negated)
    return flags


def _branches(tokens: Sequence[str]) -> Iterator[list[tuple[list[str], bool]]]:
    """The parts between ORs, each as operands and whether they are negated."""
    branch: list[tuple[list[str], bool]] = [([], False)]
    for token, negated in zip(tokens, negated_tokens(tokens), strict=True):
        if token == "OR":
            yield branch
            branch = []
        if token in OPERATORS:
            branch.append(([], negated))
        else:
            branch[-1][0].append(token)
    yield branch


def _all_of(terms: Iterable[str]) -> Condition:
    return tuple(frozenset((term,)) for term in dict.fromkeys(terms))
