"""How a finding reaches the user: as a refusal if it is a stop, and otherwise as a warning."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from msgspec.structs import replace

from featurefront.findings.catalog import KINDS
from featurefront.findings.finding import Finding
from featurefront.findings.registry import in_words
from featurefront.messages import InputError, Notice, as_list, check_choice, option

_listeners: ContextVar[tuple[tuple[list[Finding], bool], ...]] = ContextVar("listeners", default=())
_accepted: ContextVar[frozenset[str] | None] = ContextVar("accepted", default=None)  # None: nothing stops
_unused: ContextVar[frozenset[str]] = ContextVar("unused", default=frozenset())


def notify(finding: Finding, with_remedy: bool = True) -> None:
    if finding.action == "stop" and (accepted := _accepted.get()) is not None:
        if finding.columns and _unused.get().issuperset(finding.columns):
            return
        if finding.code not in accepted:
            raise _refusal(finding)
        finding = replace(finding, action="accepted")
    for findings, silent in reversed(_listeners.get()):
        findings.append(finding)
        if silent:
            return
    notice = Notice(in_words(finding, with_remedy))
    notice.finding = finding
    warnings.warn(notice, stacklevel=3)


@contextmanager
def noticing(silent: bool = False) -> Iterator[list[Finding]]:
    """Collect this thread's findings. Unlike a warnings filter, it is safe beside other threads."""
    findings: list[Finding] = []
    token = _listeners.set((*_listeners.get(), (findings, silent)))
    try:
        yield findings
    finally:
        _listeners.reset(token)


def _refusal(finding: Finding) -> InputError:
    error = InputError(f"{in_words(finding)} To go on regardless, give {option('accept', [finding.code])}.")
    error.finding = finding
    return error


@contextmanager
def stopping(accept: Any, unused: Iterable[str] = ()) -> Iterator[None]:
    """Refuse at each stop whose code is not in `accept`. Elsewhere, as in a fold, a stop is only a notice.

    A stop that concerns only `unused` columns is dropped.
    """
    token, of_unused = _accepted.set(accepted_codes(accept)), _unused.set(frozenset(unused))
    try:
        yield
    finally:
        _unused.reset(of_unused)
        _accepted.reset(token)


def accepted_codes(accept: Any) -> frozenset[str]:
    """From None, one code or several."""
    codes = [code for code in as_list(accept) if code is not None]
    stops = [name for name, kind in KINDS.items() if kind.action == "stop"]
    for code in codes:
        check_choice("A code to accept", code, stops)
    return frozenset(codes)
