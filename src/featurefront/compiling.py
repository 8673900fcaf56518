"""The one way in which this package compiles a function."""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba import extending, njit
from numba.core import event

from featurefront import terminal

# Callers leave out the first argument of an intrinsic, which a type checker cannot know.
intrinsic: Any = extending.intrinsic

_OF_AN_ENTRY: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_OF_A_STEP: dict[str, Any] = {
    "forceinline": True,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_OWN_IMPORT = re.compile(r"^from (featurefront[\w.]*) import", re.MULTILINE)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, release the GIL, and keep the machine code on disk where that is possible."""
    try:
        # Numba checks only the function's own file for changes, and its cache outlives an upgrade. It names
        # the cache after the function, so a name that depends on the imported modules rules out stale code.
        function.__qualname__ += "_" + _digest_sources(function.__module__)
        return njit(function, cache=True, **_OF_AN_ENTRY)
    except (OSError, RuntimeError):  # with no source or no writable folder, each process compiles
        return njit(function, **_OF_AN_ENTRY)


def inlined(function: Callable[..., Any]) -> Any:
    """A step of a compiled function, never called from Python. It is cached as a part of its caller."""
    return njit(function, **_OF_A_STEP)


def borrowing(function: Callable[..., Any]) -> Any:
    """An inlined step that neither makes nor returns an array, and so need not count references to any."""
    options: dict[str, Any] = {**_OF_A_STEP, "_nrt": False}
    return njit(function, **options)


def say_compiling() -> None:
    terminal.say("Compiling for this processor. That takes some seconds, on the first run only.", stderr=True)


@contextmanager
def announcing_compilation(say: Callable[[], None] = say_compiling) -> Iterator[None]:
    """Call `say` once, just before the first compilation in any thread. Loading cached code is none."""
    with event.install_listener("numba:compile", _Announcer(say)):
        yield


class _Announcer(event.Listener):
    def __init__(self, say: Callable[[], None]) -> None:
        self._say, self._has_said = say, False

    def on_start(self, _: Any) -> None:
        if not self._has_said:  # Numba compiles under a lock, so threads cannot race here
            self._has_said = True
            self._say()

    def on_end(self, _: Any) -> None:
        pass


def _digest_sources(module: str) -> str:
    """A digest of a module and of the package's modules from which it imports names, at any remove."""
    sources: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources:
            sources[name] = inspect.getsource(sys.modules[name])
            waiting += _OWN_IMPORT.findall(sources[name])
    return hashlib.sha256("".join(sources.values()).encode()).hexdigest()[:12]
