"""The one way in which this package compiles a function."""

from collections.abc import Callable
from typing import Any

from numba import extending, njit

# Callers leave out the first argument of an intrinsic, which a type checker cannot know.
intrinsic: Any = extending.intrinsic


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, release the GIL, and keep the machine code on disk where that is possible."""
    try:
        return njit(function, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:  # Numba found no writable folder, so each process compiles for itself
        return njit(function, nogil=True, error_model="numpy")


def inlined(function: Callable[..., Any]) -> Any:
    """A step of a compiled function, never called from Python. It is cached as a part of its caller."""
    return njit(function, error_model="numpy", forceinline=True, no_cpython_wrapper=True)
