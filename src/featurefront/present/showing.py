"""A result, as text for a terminal. The answer comes last, where the eye is when the command ends."""

import shlex
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from featurefront.findings.registry import in_words
from featurefront.metrics.intervals import Interval
from featurefront.metrics.registry import METRICS
from featurefront.present import performance, samples, wording
from featurefront.present.terminal_front import print_front
from featurefront.present.terminal_terms import print_terms
from featurefront.results.cautions import cautions
from featurefront.results.records import Estimate, Subgroup, ValidationRecord
from featurefront.results.result import Result
from featurefront.store.files import json_text
from featurefront.terminal import say, show_rows

_MOST_STAND_INS = 3
_MOST_CLASSES, _MOST_GROUPS = 8, 12


def print_result(result: Result, as_json: bool, folder: Path | None = None) -> None:
    """`folder` is where the run is stored, for the commands that it suggests."""
    if as_json:
        print(json_text(result.to_json()), end="")
        _print_cautions(result, stderr=True)
        return
    if result.updates:
        _print_update(result)
        return
    if blind := performance.futility(result):
        say(f"Selection does no better than {blind}, as far as these rows can tell.", "bold yellow")
    say(wording.data_sentence(result))
    say(" ".join(wording.search_sentences(result)))
    print_front(result)
    if result.additive:
        print_terms(result.additive, result.label(result.target))
    if result.estimate and (by_group := result.estimate.get("by_group")):
        largest = dict(islice(by_group["groups"].items(), _MOST_GROUPS))
        _print_subgroups(
            "held-out group" if largest == by_group["groups"] else "largest held-out groups", largest
        )
        say(performance.spread_sentence(by_group))
    if result.estimate and (size := result.estimate.get("sample_size")) and size["rows"] < size["needed"]:
        say(performance.size_sentence(size, result.task))
    _print_cautions(result, stderr=False)
    title = f"Picked, but no better than {blind}" if blind else "Recommended"
    say(f"* {title}: {', '.join(result.picked['features'])}", "bold")
    say(f"{result.pick['reason']} {performance.reliance_sentence(result)}")
    if result.genetic:
        say(wording.genetic_sentence(result.genetic))
    if sentences := " ".join(_stability_sentences(result)).strip():
        say(sentences)
    if not result.estimate:
        say(performance.missing_estimate_sentence(result))
        if result.outdated_estimate and folder:
            need = "" if result.training_path else ", with the training file after it"
            say(f"To estimate this one{need}: {shlex.join(['featurefront', 'assess', str(folder)])}")
        return
    first, *others = performance.estimate_sentences(result.estimate, result.target_kind)
    say(first, "bold")
    if others := [*others, *_recall_sentences(result.estimate)]:
        say(" ".join(others))


def _print_update(result: Result) -> None:
    update = result.updates[-1]
    assert result.additive
    print_terms(result.additive, result.label(result.target))
    _print_metrics({"updated (95% interval)": update["metrics"], "before": update["before"]})
    _print_cautions(result, stderr=False)
    for each in result.updates:
        say(performance.update_sentence(each, result.task))
    say(performance.headline(update["metrics"], "To expect on more rows from there"), "bold")


def print_validation(record: ValidationRecord, result: Result) -> None:
    lines = samples.against_development(record, result)
    show_rows(
        ["column", "", "development", "new rows"],
        [
            [column if not place or column != lines[place - 1][0] else "", *cells]
            for place, (column, *cells) in enumerate(lines)
        ],
    )
    _print_metrics({"new rows (95% interval)": record["metrics"], "development": record["development"]})
    if record["subgroups"]:
        _print_subgroups(record.get("by", "subgroup"), record["subgroups"])
    for sentence in performance.miscalibration(record["metrics"]):
        say(sentence, "yellow")


def _spans(metrics: Mapping[str, Interval], name: str) -> str:
    return performance.with_span(metrics[name]) if name in metrics else ""


def _print_metrics(columns: Mapping[str, Mapping[str, Interval]]) -> None:
    names = next(iter(columns.values()))
    show_rows(
        ["metric", *columns],
        [[METRICS[name].title, *(_spans(each, name) for each in columns.values())] for name in names],
    )


def _print_subgroups(title: str, groups: Mapping[str, Subgroup]) -> None:
    names = performance.measured_in(groups)
    show_rows(
        [title, "rows", *(METRICS[name].title for name in names)],
        [
            [group, f"{own['rows']:,}", *(_spans(own["metrics"], name) for name in names)]
            for group, own in groups.items()
        ],
    )


def _print_cautions(result: Result, stderr: bool) -> None:
    for caution in cautions(result):
        say(f"Beware: {in_words(caution)}", "yellow", stderr=stderr)


def _stability_sentences(result: Result) -> Iterator[str]:
    """The outer folds share most of their rows, so their agreement is left to the report."""
    if (agreement := wording.agreement_of(result)) and not agreement.get("are_folds"):
        yield wording.stability_sentence(result)
    if result.estimate and (stability := result.estimate.get("stability")) and not stability["are_folds"]:
        yield performance.movement_sentence(stability)
    for pair in result.resampling["stand_ins"][:_MOST_STAND_INS] if result.resampling else ():
        yield "{!r} and {!r} can stand in for each other.".format(*pair["features"])


def _recall_sentences(estimate: Estimate) -> Iterator[str]:
    if (classes := estimate["classes"]) and len(classes) <= _MOST_CLASSES:
        recalls = zip(classes, estimate["recall"] or [], strict=True)
        parts = [f"{share:.2f} of {name!r}" for name, share in recalls if share is not None]
        yield f"Recall: {', '.join(parts)}."
