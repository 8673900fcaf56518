"""A result, as text for a terminal. The answer comes last, where the eye is when the command ends."""

from collections.abc import Iterator

from featurefront.findings.registry import in_words
from featurefront.model.formula import model_of
from featurefront.present import performance, wording
from featurefront.present.terminal_front import print_front
from featurefront.present.terminal_terms import print_terms
from featurefront.results.cautions import cautions
from featurefront.results.records import Estimate
from featurefront.results.result import Result
from featurefront.store.files import json_text
from featurefront.terminal import say

_MOST_STAND_INS = 3
_MOST_CLASSES = 8


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        print(json_text(result.to_json()), end="")
        _print_cautions(result, stderr=True)
        return
    if blind := performance.futility(result):
        say(f"Selection does no better than {blind}, as far as these rows can tell.", "bold yellow")
    say(wording.data_sentence(result))
    say(" ".join(wording.search_sentences(result)))
    print_front(result)
    if result.formula:
        print_terms(model_of(result.formula), result.target)
    if result.estimate and (size := result.estimate.get("sample_size")) and size["rows"] < size["needed"]:
        say(performance.size_sentence(size))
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
        return
    first, *others = performance.estimate_sentences(result.estimate, result.target_kind)
    say(first, "bold")
    if others := [*others, *_recall_sentences(result.estimate)]:
        say(" ".join(others))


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
