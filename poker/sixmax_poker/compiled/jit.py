"""The decorators that compile a function with Numba and keep the machine code between runs.

Numba's own cache misses a change to a callee in another file, and needs a writable install.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.extending import intrinsic
from numpy.typing import NDArray

from sixmax_poker.compiled import cache

F = TypeVar("F", bound=Callable[..., Any])


def jit(function: F) -> F:
    """Compile a function that may make arrays."""
    return _compile(function, _nrt=True, forceinline=False)


def kernel(function: F) -> F:
    """Compile a hot loop. For speed it counts no references, so it cannot make or return arrays."""
    return _compile(function, _nrt=False, forceinline=False)


def inline(function: F) -> F:
    """Compile a small `kernel` that is inlined into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def lookup(name: str, table: NDArray[np.integer[Any]]) -> Callable[[int], int]:
    """`table[index]` for compiled code only. Like an array, it is checked only under NUMBA_BOUNDSCHECK.

    Numba would copy a global array into every function that reads it, and that is slow to compile.
    This links them all to the one array.
    """
    symbol = f"sixmax_table_{name}"
    llvmlite.binding.add_symbol(symbol, table.ctypes.data)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = numba.from_dtype(table.dtype)
        start = builder.module.globals.get(symbol)
        if start is None:
            start = ir.GlobalVariable(
                builder.module, ir.ArrayType(context.get_data_type(item), len(table)), symbol
            )
            start.global_constant = True
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, arguments[0], ir.IntType(64)(len(table)))
        address = builder.gep(start, [ir.IntType(64)(0), arguments[0]], inbounds=True)
        return context.cast(builder, builder.load(address), item, numba.int64)

    def read(typing_context: Any, index: Any) -> Any:
        return numba.int64(numba.int64), emit

    return cast(Callable[[int], int], intrinsic(read))


def _compile(function: F, **options: bool) -> F:
    dispatcher = numba.njit(error_model="numpy", nogil=True, no_cfunc_wrapper=True, **options)(function)
    # A closure's values are not in its source, and neither is code typed at a prompt.
    if function.__closure__ is None and function.__module__ != "__main__":
        dispatcher._cache = _MachineCodeCache(function)
    return cast(F, dispatcher)


class _MachineCodeCache(NullCache):  # type: ignore[misc]
    """One entry per function and signature, so that processes that compile at once cannot mix them up."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # Read the sources now: by the first call, an upgrade may have replaced the files.
        cache.source_digest(function.__module__)

    def _entry(self, signature: Any, codegen: Any) -> str:
        place = (
            self._function.__module__,
            self._function.__qualname__,
            self._function.__code__.co_firstlineno,
        )
        tools = (numba.__version__, np.__version__, codegen.magic_tuple(), numba.config.BOUNDSCHECK)
        return cache.entry_name(self._function, place, str(signature), tools)

    def load_overload(self, signature: Any, context: Any) -> Any:
        stored = cache.load(self._entry(signature, context.codegen()))
        if stored is None:
            return None
        # Numba's cache would load the whole compiler here. Finished code needs only the runtime.
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:
            cache.store(self._entry(signature, compiled.codegen), dumps(compiled._reduce()))
