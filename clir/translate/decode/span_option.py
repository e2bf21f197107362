"""Translation options that come from outside the phrase tables."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class SpanOption(NamedTuple):
    """Target words for the source tokens `start` to `end`, the end excluded as in a slice.

    The words are lower-case tokens, and need not be in the system's vocabulary. `score` is the
    natural log of a belief in the option: 0 makes it as good as a certain phrase pair. A forced
    option excludes every unforced option that overlaps it.
    """

    start: int
    end: int
    words: tuple[str, ...]
    score: float = 0.0
    forced: bool = False


OptionProvider = Callable[[Sequence[str]], Iterable[SpanOption]]
