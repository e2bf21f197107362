"""The decorators for Numba kernels: cached on disk, and free of the GIL.

This is the one module that uses Numba's internals, and the reason why its version is capped.
"""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

Kernel = Callable[..., Any]


def kernel(function: Kernel, **options: Any) -> Kernel:
    """Compile on first call.

    Division by zero follows NumPy, so loops carry no check for it. Calls between kernels are
    inlined, which spares the reference counting of their arrays.
    """
    dispatcher = numba.njit(nogil=True, error_model="numpy", forceinline=True, **options)(function)
    if isinstance(dispatcher, Dispatcher):
        dispatcher._cache = _KernelCache(function)  # type: ignore[attr-defined]
        # The hook searches every installed package for extensions; the compiler does so anyway.
        dispatcher._compilation_chain_init_hook = lambda: None  # type: ignore[attr-defined]
    return dispatcher


def uncounted_kernel(function: Kernel) -> Kernel:
    """For a kernel that neither makes nor returns an array.

    Numba cannot prune the atomic counts from deeply nested loops over tuples of arrays, where they
    can take half the time.
    """
    return kernel(function, _nrt=False)


class _KernelCache(FunctionCache):
    def __init__(self, function: Kernel) -> None:
        super().__init__(function)
        # Numba watches only a kernel's own file, yet compiles its callees into it.
        index = self._cache_file
        index._source_stamp = (index._source_stamp, _imported_stamps(function.__module__))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Skips the compiler's registries, which take a third of a short command's time."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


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


@kernel
def lowest_bit(bits: Any) -> int:
    """The place of the lowest bit that is set."""
    return numba.int64(trailing_zeros(bits))  # type: ignore[call-arg, return-value]


@intrinsic
def _prefetch(_: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        options = [cgutils.int32_t(n) for n in (0, 3, 1)]  # read, into every cache, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *options])

    return numba.void(array, numba.int64), generate


@kernel
def prefetch(array: Any, place: int) -> None:
    """Start loading `array[place]` into the processor's cache. Any place is safe."""
    _prefetch(array, place)  # type: ignore[call-arg]
