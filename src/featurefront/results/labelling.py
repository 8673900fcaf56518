"""A run with labels for its columns. They change nothing that it found."""

from collections.abc import Mapping
from dataclasses import replace

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.results.result import Result


def labelled(
    result: Result, given: Mapping[str, str], of_the_file: Mapping[str, str] | None = None
) -> Result:
    """The `given` labels come before those that the run has, and those before the file's own."""
    keys = {name: name for name in (*result.feature_names, result.target)}
    if result.task == "survival":
        keys = {"time": result.target, "event": "event"} | keys
        keys |= {name: "event" for name, role in result.role_columns.items() if role == "event"}
    folded = {name.casefold(): key for name, key in keys.items()}
    if unknown := [name for name in given if name.casefold() not in folded]:
        notify(Finding("unused_labels", tuple(unknown)))
    labels = {keys[name]: label for name, label in (of_the_file or {}).items() if name in keys}
    labels |= result.labels
    labels |= {
        key: label for name, label in given.items() if (key := keys.get(name, folded.get(name.casefold())))
    }
    return result if labels == result.labels else replace(result, labels=labels)
