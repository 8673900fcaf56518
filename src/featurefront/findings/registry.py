"""Every kind of finding, by its code."""

from featurefront.findings import of_runs
from featurefront.findings.finding import Finding, Wording, Words

KINDS: dict[str, Wording] = {
    "text": lambda finding: Words(finding.facts["text"]),  # a notice as an earlier release stored it
    **of_runs.KINDS,
}


def in_words(finding: Finding, with_remedy: bool = True) -> str:
    statement, remedy = KINDS[finding.code](finding)
    return f"{statement} {remedy}" if remedy and with_remedy else statement
