"""Cross-lingual search: query translation, BM25 retrieval and reranking."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clir.errors import ClirError
    from clir.index.build import build_index
    from clir.index.reader import Index
    from clir.search.searcher import Searcher

__all__ = ["ClirError", "Index", "Searcher", "build_index"]

# Imported on first use, so that the command line starts without NumPy and Numba.
_HOMES = {
    "ClirError": "clir.errors",
    "Index": "clir.index.reader",
    "Searcher": "clir.search.searcher",
    "build_index": "clir.index.build",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clir' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
