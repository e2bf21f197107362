"""From running text to sentences."""

import re
from functools import cache

# Final punctuation with any closing quotes or brackets, before another word; or a line break.
_BOUNDARY = re.compile(r"(?<=[.!?…])[\"'”“’»)\]]{0,3}(?=\s+[\"'„“‘«¿¡(\[]{0,3}\s?(\w))|\n")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]+(?=\.$)")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
LONGEST_ABBREVIATION = 6
CONTEXT = 40


def split_sentences(text: str, language: str) -> list[str]:
    """Split at line breaks, and at a stop before a capital or number, except in abbreviations."""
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
    if following.isdigit():  # take any short word for an abbreviation: approx. 5, al. 2005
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
