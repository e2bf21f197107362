"""The one decorator for Numba kernels: cached on disk, and free of the GIL."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.dispatcher import Dispatcher

Kernel = Callable[..., Any]


def kernel(function: Kernel) -> Kernel:
    """Compile on first call.

    Division by zero follows NumPy, so loops carry no check for it. Calls between kernels are
    inlined, which spares the reference counting of their arrays.
    """
    dispatcher = numba.njit(cache=True, nogil=True, error_model="numpy", forceinline=True)(function)
    if isinstance(dispatcher, Dispatcher):
        # Numba watches only a kernel's own file, yet compiles its callees into it.
        index = dispatcher._cache._cache_file  # type: ignore[attr-defined]
        index._source_stamp = (index._source_stamp, _imported_stamps(function.__module__))
    return dispatcher


@cache
def _imported_stamps(module: str) -> tuple[tuple[str, int], ...]:
    """Modification times of the modules whose kernels `module` imports, directly or not."""
    names = vars(sys.modules[module]).values()
    callees = {value.__module__ for value in names if isinstance(value, Dispatcher)} - {module}
    stamps = set()
    for callee in callees:
        stamps.add((callee, Path(str(sys.modules[callee].__file__)).stat().st_mtime_ns))
        stamps.update(_imported_stamps(callee))
    return tuple(sorted(stamps))
