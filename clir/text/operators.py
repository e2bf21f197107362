"""The boolean operators of a query: upper-case AND, OR and NOT, standing alone."""

import re

OPERATORS = frozenset({"AND", "OR", "NOT"})
_OPERATOR = re.compile(r"(?<!\S)(AND|OR|NOT)(?!\S)")


def split_operators(query: str) -> list[str]:
    """Text and operators in turn, starting and ending with text, which may be blank.

    In a query that is all capitals they are ordinary words.
    """
    return [query] if query.isupper() else _OPERATOR.split(query)
