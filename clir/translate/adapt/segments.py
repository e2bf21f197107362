"""From running text to sentences, and from tokens back to running text."""

import re
from collections.abc import Sequence
from functools import cache

# A stop and what closes after it, where the next word follows; or a line break.
_BOUNDARY = re.compile(r"(?<=[.!?…])[\"'”“’»)\]]{0,3}(?=\s+[\"'„“‘«¿¡(\[]{0,3}\s?(\w))|\n")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]+(?=\.$)")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
LONGEST_ABBREVIATION = 6
CONTEXT = 40

_OPENING = frozenset("([{¿¡/@")
_CLOSING = frozenset(".,;:!?)]}…/%@®™°")
_SPACED_BEFORE = {"fr": ";:!?%", "de": "%", "cs": "%", "sv": "%"}
_QUOTES = {"de": "„“", "cs": "„“", "pl": "„”", "hu": "„”", "fr": ("« ", " »")}


def split_sentences(text: str, language: str) -> list[str]:
    """Split at line breaks, and at a stop before a capital or number that ends no abbreviation."""
    sentences, start = [], 0
    for boundary in _BOUNDARY.finditer(text):
        end, following = boundary.end(), boundary[1]
        before = text[max(0, end - CONTEXT) : end]
        if following is None or _ends_sentence(before, following, language):
            sentences.append(text[start:end].strip())
            start = end
    return [sentence for sentence in (*sentences, text[start:].strip()) if sentence]


def _ends_sentence(before: str, following: str, language: str) -> bool:
    found = _LAST_WORD.search(before)
    word = found[0] if found else ""
    if following.isdigit():  # no list has all that stands before numbers: approx. 5, al. 2005
        return not 0 < len(word) <= LONGEST_ABBREVIATION
    if not following.isupper():
        return False
    if found and len(word) == 1 and word.isupper():
        # An initial follows a title or another initial; "vitamin D." ends a sentence.
        return before[: found.start()].rstrip()[-1:].isalnum()
    return word not in _abbreviations(language) and not _INITIALS.fullmatch(word)


@cache
def _abbreviations(language: str) -> frozenset[str]:
    """Moses' non-breaking prefixes. Those that hold only before a number never match."""
    from sacremoses.corpus import NonbreakingPrefixes

    return frozenset(NonbreakingPrefixes().words(language or "en"))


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
