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
    event = result.roles.get("event", "event")
    outcomes = {"time": result.target, event.rpartition("=")[0]: "event", event: "event", "event": "event"}
    keys = {name: name for name in (*result.feature_names, result.target)}
    keys |= {name: key for name, key in outcomes.items() if name} if result.task == "survival" else {}
    folded = {name.casefold(): key for name, key in keys.items()}
    if unknown := [name for name in given if name.casefold() not in folded]:
        notify(Finding("unused_labels", tuple(unknown)))
    labels = {
        keys[name]: label for name, label in (of_the_file or {}).items() if name in keys
    } | result.labels
    labels |= {
        key: label for name, label in given.items() if (key := keys.get(name, folded.get(name.casefold())))
    }
    return result if labels == result.labels else replace(result, labels=labels)
