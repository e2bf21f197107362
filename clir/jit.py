"""The decorators for Numba kernels: cached on disk, and free of the GIL.

`_QuickCache` and the option `_nrt` use Numba's internals, which is why its version is capped.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, is_jitted
from xxhash import xxh32_hexdigest

Kernel = Callable[..., Any]


def kernel(function: Kernel, **options: Any) -> Kernel:
    """Compile on first call.

    Division by zero follows NumPy, so loops carry no check for it. Calls between kernels are
    inlined, which spares the reference counting of their arrays.
    """
    # Numba compiles callees into a kernel, but notices changes only in the kernel's own file.
    # It also fails on a stale entry whose types have moved. It caches by qualified name, so a new
    # digest in that name makes it compile again.
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    dispatcher = numba.njit(nogil=True, error_model="numpy", forceinline=True, **options)(function)
    dispatcher._cache = _QuickCache(function)
    return dispatcher


def uncounted_kernel(function: Kernel) -> Kernel:
    """A kernel without reference counting. It must neither make nor return an array.

    Numba cannot prune the atomic counts from deeply nested loops over tuples of arrays, where they
    can take half the time.
    """
    return kernel(function, _nrt=False)


class _QuickCache(FunctionCache):
    """Like `cache=True`, but loading a kernel does not import the compiler's registries.

    Cached code does not need them, and they take a third of a short command's time.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(PermissionError):  # on Windows, while another process writes the file
            return self._load_overload(sig, target_context)


@cache
def _source_digest(module: str) -> str:
    """Of a module, and of those whose kernels it imports, directly or not."""
    names = vars(sys.modules[module])
    callees = {value.__module__ for value in names.values() if is_jitted(value)} - {module}
    digests = "".join(map(_source_digest, sorted(callees)))
    return xxh32_hexdigest(Path(names["__file__"]).read_bytes() + digests.encode())


@intrinsic
def _trailing_zeros(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return numba.int64(numba.uint64), generate


@kernel
def lowest_bit(bits: Any) -> int:
    """The place of the lowest bit that is set."""
    return _trailing_zeros(bits)  # type: ignore[call-arg]


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.PointerType(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        options = flag(0), flag(3), flag(1)  # read, into every cache, as data
        builder.call(function, [builder.inttoptr(arguments[0], pointer), *options])

    return numba.void(numba.intp), generate


@kernel
def prefetch(array: Any, place: int) -> None:
    """Start loading `array[place]` into the processor's cache. Any place is safe."""
    _prefetch(numba.intp(array.ctypes.data) + numba.intp(place) * array.itemsize)  # type: ignore[call-arg]
