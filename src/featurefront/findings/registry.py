"""A finding in the words that are registered for its code."""

from featurefront.findings.catalog import KINDS
from featurefront.findings.finding import Finding
from featurefront.findings.kind import Kind, worded

# A run may have been stored by a program that had a check of its own.
_UNKNOWN = Kind("nothing", "The finding {code!r} is not known here. It concerns {columns:count column}.")


def in_words(finding: Finding, with_remedy: bool = True) -> str:
    kind, columns = KINDS.get(finding.code, _UNKNOWN), list(finding.columns)
    values = {"code": finding.code, "columns": columns, "column": columns[0] if columns else ""}
    values |= finding.facts | finding.quoted
    words = worded(kind.statement, values)
    if with_remedy and (remedy := worded(kind.remedy, values)):
        words = f"{words} {remedy}"
    if finding.action == "accepted":
        words = f"Accepted by the user ({finding.code}): {words}"
    return f"{finding.source}: {words}" if finding.source else words
