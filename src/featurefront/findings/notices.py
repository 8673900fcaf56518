"""How a finding reaches the user: as a warning, unless it is being collected in silence."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from featurefront.findings.finding import Finding
from featurefront.findings.registry import in_words
from featurefront.messages import Notice

_listeners: ContextVar[tuple[tuple[list[Finding], bool], ...]] = ContextVar("listeners", default=())


def notify(finding: Finding, with_remedy: bool = True) -> None:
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
