"""Operators for translators that know nothing of them."""

from collections.abc import Callable, Iterable

import numpy as np

from clir.errors import InputError
from clir.limits import check_nbest, check_query
from clir.text.operators import split_operators
from clir.text.tokenizer import tokenize
from clir.translation import Hypothesis, Translation

OPERATORS = 50  # each costs a request, or a search by a neural model


def translate_in_pieces(
    text: str, n: int, translate: Callable[[str], Iterable[Translation]]
) -> Translation:
    """The text between operators is translated on its own, into one piece or several."""
    check_query(text)
    check_nbest(n)
    parts = split_operators(text)
    if len(parts) // 2 > OPERATORS:
        raise InputError(f"this translator takes at most {OPERATORS} operators in a query")
    whole = Translation((), (Hypothesis("", 0.0),))
    for place, part in enumerate(parts):
        if place % 2:
            kept = Hypothesis(part, 0.0, alignment=np.zeros((1, 4), np.int32))
            whole = _join(whole, Translation((part,), (kept,)), n)
        elif tokenize(part):
            for piece in translate(part.strip()):
                whole = _join(whole, piece, n)
    return whole


def _join(left: Translation, right: Translation, n: int) -> Translation:
    """The n best distinct concatenations; scores add."""
    pairs = [(a, b) for a in left.hypotheses for b in right.hypotheses]
    best: dict[str, Hypothesis] = {}
    for a, b in sorted(pairs, key=lambda pair: -pair[0].score - pair[1].score):
        text = f"{a.text} {b.text}".strip()
        if len(best) < n and text not in best:
            shift = np.repeat([len(left.source), len(a.text.split())], 2).astype(np.int32)
            alignment = np.vstack([a.alignment, b.alignment + shift])
            best[text] = Hypothesis(text, a.score + b.score, alignment=alignment)
    return Translation(left.source + right.source, tuple(best.values()))
