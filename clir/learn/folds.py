"""Folds for cross-validation over topics."""

import re

from xxhash import xxh3_64_intdigest

FOLDS = 5
WHOLE_ID = re.compile(".*")


def need_of(topic: str, pattern: re.Pattern[str] = WHOLE_ID) -> str:
    """The information need that a topic is a variant of: what the pattern matches in its id."""
    found = pattern.search(topic)
    return found[0] if found else topic


def fold(need: str, folds: int = FOLDS) -> int:
    """The same in every language and every experiment."""
    return xxh3_64_intdigest(need.encode()) % folds
