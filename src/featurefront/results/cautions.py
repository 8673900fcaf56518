"""What the user of a model should beware of. It follows from the run, so it is never stored."""

from collections.abc import Iterator

from featurefront.findings.catalog import KINDS
from featurefront.findings.finding import Finding
from featurefront.metrics.registry import METRICS
from featurefront.model.hazards import ProportionalHazards
from featurefront.model.model import Model
from featurefront.results.records import Estimate
from featurefront.results.result import Result

_CLEAR_LEAD, _LEAST_RECALL = 0.02, 0.1
_LEAST_SHARE_OF_THE_SPREAD = 0.2
_OF_THE_CUTOFF = ("flags_nobody", "finds_few_cases")
_DOUBTS = ("leak", "spread_like_codes", "wild_target")


def cautions(result: Result) -> list[Finding]:
    found = [finding for finding in result.findings if _travels(finding, result)]
    found += [*model_cautions(result), *_of_class_order(result)]
    if estimate := result.estimate:
        found += [*_of_recall(result, estimate), *estimate_cautions(estimate, result.target_kind.trees)]
        if "features" in estimate["pick"]["limits"]:
            found.append(Finding("named_features"))
    return found


def readers_cautions(result: Result) -> list[Finding]:
    """For whoever is handed risks.

    What a cutoff of 0.5 would flag is nothing to them, unless it was chosen.
    """
    gives_risks = result.command == "fit" and result.settings.get("cutoff") is None
    return [each for each in cautions(result) if not (gives_risks and each.code in _OF_THE_CUTOFF)]


def _travels(finding: Finding, result: Result) -> bool:
    """A stop that was passed always does, and a doubt about a column if the model uses that column."""
    if finding.code in _DOUBTS:
        return not {result.target, *result.picked["features"]}.isdisjoint(finding.columns)
    return finding.action == "accepted" or (finding.code in KINDS and KINDS[finding.code].action == "stop")


def model_cautions(result: Result) -> Iterator[Finding]:
    if result.has_signal is False:
        yield Finding("nothing_predicts", (result.target,))
    elif result.unflagged:
        yield Finding("flags_nobody", facts={"class": result.unflagged})
    if not (model := result.additive):
        return
    if result.has_signal is not False and (absent := predicting_by_absence(model)):
        yield Finding("predicts_by_absence", absent)
    yield from _of_drift(model)  # even with no signal, since hazards that cross average to nothing


def estimate_cautions(estimate: Estimate, trees: str) -> Iterator[Finding]:
    baselines = estimate["baselines"]
    flexible, every = baselines.get("flexible"), baselines.get("all_columns")
    if not flexible or flexible["gain"]["high"] >= 0 or flexible["gain"]["value"] > -_CLEAR_LEAD:
        return
    if "no_features" in baselines and flexible["low"] <= baselines["no_features"]["value"]:
        return
    facts = {
        "metric": METRICS[next(iter(estimate["metrics"]))].title,
        "value": flexible["value"],
        "lead": -flexible["gain"]["value"],
        "all_columns_do_too": bool(every and every["value"] > flexible["value"] - _CLEAR_LEAD),
        "estimator": trees,
    }
    yield Finding("trees_do_better", facts=facts)


def _of_class_order(result: Result) -> Iterator[Finding]:
    if not result.renamed or tuple(result.renamed["features"]) != result.picked["features"]:
        return
    error, in_reverse = round(result.picked["error"], 3), round(result.renamed["error"], 3)
    if error != in_reverse:
        facts = {"score": result.search_error_name, "error": error, "reversed": in_reverse}
        yield Finding("class_order_matters", facts=facts)


def _of_recall(result: Result, estimate: Estimate) -> Iterator[Finding]:
    if result.unflagged or len(counts := estimate["confusion"] or []) != 2:
        return
    rare = int(sum(counts[1]) < sum(counts[0]))
    found, total = counts[rare][rare], sum(counts[rare])
    if total and found <= _LEAST_RECALL * total:
        name = (estimate["classes"] or [])[rare]
        yield Finding("finds_few_cases", facts={"class": name, "found": found, "rows": total})


def predicting_by_absence(model: Model) -> tuple[str, ...]:
    least = _LEAST_SHARE_OF_THE_SPREAD * max(term.spread for term in model.terms)
    return tuple(
        name for name, term in model.main_effects.items() if term.spread >= least and term.absence > 0.5
    )


def _of_drift(model: Model) -> Iterator[Finding]:
    if not isinstance(link := model.link, ProportionalHazards) or not (
        link.scope == "any_time" or link.inputs
    ):
        return  # the model was fitted for its horizon, and refuses where it is wrong
    drifts = list(zip(model.terms, link.drifts, strict=False))
    for change, sign in (("fades", -1), ("grows", 1)):
        if names := tuple(term.name for term, drift in drifts if sign * drift > 0):
            yield Finding("effect_changes", names, {"change": change})
