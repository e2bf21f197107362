"""Kernels that count no references to their arrays."""

from numba.core.dispatcher import Dispatcher

from clir.jit import Kernel, kernel


def uncounted_kernel(function: Kernel) -> Kernel:
    """For a kernel that neither makes nor returns an array.

    Numba cannot prune the atomic counts from deeply nested loops over tuples of arrays, and they
    would take over half of the search's time.
    """
    dispatcher = kernel(function)
    if isinstance(dispatcher, Dispatcher):
        dispatcher.targetoptions["_nrt"] = False
    return dispatcher
