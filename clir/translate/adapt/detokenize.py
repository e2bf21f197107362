"""From tokens back to running text."""

from collections.abc import Sequence

_OPENING = frozenset("([{¿¡/@")
_CLOSING = frozenset(".,;:!?)]}…/%@®™°")
_SPACED_BEFORE = {"fr": ";:!?%", "de": "%", "cs": "%", "sv": "%"}
_QUOTES = {"de": "„“", "cs": "„“", "pl": "„”", "hu": "„”", "fr": ("« ", " »")}


def detokenize(tokens: Sequence[str], language: str) -> str:
    """Join tokens as the language writes them. A token that ends in `-` joins the next."""
    closing = _CLOSING.difference(_SPACED_BEFORE.get(language, ""))
    quotes = {'"': _QUOTES.get(language, '""'), "'": "''"}
    last = {token: place for place, token in enumerate(tokens)}
    open_quotes: set[str] = set()
    pieces, glued = [], True
    for place, token in enumerate(tokens):
        before = tokens[place - 1] if place else ""
        after = tokens[place + 1] if place + 1 < len(tokens) else ""
        if token in quotes:
            opens = token not in open_quotes and place < last[token]
            left, right = not opens, opens
            open_quotes = open_quotes | {token} if opens else open_quotes - {token}
            token = quotes[token][not opens]
        elif token in ("-", "–", ":") and before[-1:].isdigit() and after[:1].isdigit():
            left = right = True
        else:
            left = token in closing or token.startswith("..")
            right = token in _OPENING or (len(token) > 1 and token[-1] in "-'")
            # Dotted abbreviations: e.g., U.S.
            right |= token == "." and len(before) == len(after) == 1 and _dot_at(tokens, place + 2)
        pieces.append(token if glued or left else f" {token}")
        glued = right
    return "".join(pieces)


def _dot_at(tokens: Sequence[str], place: int) -> bool:
    return place < len(tokens) and tokens[place] == "."
