"""Large objects are pickled as the way to open them, for the workers of a process pool."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any


def by_reopening(opener: Callable[..., Any], *arguments: Hashable) -> tuple[Any, ...]:
    """A value for `__reduce__`. A worker that is sent the object with each task opens it once."""
    return _reopen, (opener, *arguments)


@lru_cache(64)
def _reopen(opener: Callable[..., Any], *arguments: Hashable) -> Any:
    return opener(*arguments)
