"""The sentences that the terminal and the report share."""

from collections.abc import Mapping
from dataclasses import replace

from featurefront.messages import counted
from featurefront.metrics.registry import error_name
from featurefront.model.hazards import CumulativeIncidence, ProportionalHazards
from featurefront.model.links import Link
from featurefront.model.model import Model
from featurefront.results.records import Genetic, Resampling, Sample, Stability
from featurefront.results.result import Result

ENDINGS = {
    "exhaustion": "That is every admissible subset, but not on all rows, so the front is not proven.",
    "proof": "Bounds rule out every other one, so the front is exact.",
    "max_evaluations": "The budget is spent; a better front may exist.",
    "max_time": "The time is up; a better front may exist.",
    "patience": "The front had stalled; a better one may exist.",
    "memory": "The record of visited subsets is full, so the search stopped; a better front may exist.",
    "interruption": "It was interrupted: this is the front so far.",
    "algorithm": "The algorithm came to its end; a better front may exist.",
}
EQUIVALENT = '"+1 equivalent" means that one other subset has exactly the same figures.'


def score_sentence(result: Result) -> str:
    if not result.n_splits:
        return "The search score only orders the models, lowest first. It is not their performance."
    name = error_name(result.scoring)
    return (
        f"The front's {name} is a search score, not an expected {name}: the subsets were chosen for it, so "
        "new rows usually do worse."
    )


def data_sentence(result: Result) -> str:
    data = result.data
    kind = " ".join(result.target_kind.describe(data["classes"]))
    groups = f" in {counted(result.n_groups, 'group')}" if result.n_groups else ""
    table = (
        f"{counted(data['rows'], 'row')}{groups}, {counted(result.n_candidates, 'feature')}, "
        f"{counted(data['missing_cells'], 'missing cell')}; the target "
        f"{result.label(result.target)!r} {kind}."
    )
    return " ".join([table, *sampling_sentences(result)])


def sampling_sentences(result: Result) -> list[str]:
    data, sentences = result.data, []
    if "events" in data:
        chosen = ", a round time that follow-up supports" if result.settings["horizon"] is None else ""
        event, n_competing = result.roles.get("event"), data.get("competing_events", 0)
        competing = f"{n_competing:,} a competing one, " if n_competing else ""
        sentences.append(
            f"{counted(data['events'], 'row has', 'rows have')} the event{f' ({event})' if event else ''}, "
            f"{competing}and the other {data['rows'] - data['events'] - n_competing:,} count as censored."
        )
        if model := result.additive:
            title = output_title(model, result.target, result.labels).replace("Risk", "risk", 1)
            sentences += [f"The model gives the {title}{chosen}.", *risk_sentences(model.link)]
        if "judged_from" in data:
            sentences.append(
                f"The metrics at the horizon are of the risk from {data['judged_from']:,.10g} on."
            )
    if "is_rate" in data:
        unit = repr(result.roles["exposure"]) if "exposure" in result.roles else "exposure"
        sentences.append(f"It is predicted as a rate, for one unit of {unit}, and rows count by that.")
    if "effective_rows" in data:
        sentences.append(
            f"The rows are weighted, and count as {data['effective_rows']:,.0f} unweighted ones."
        )
    if "repeated_rows" in data:
        sentences.append(f"Copies of a row ({data['repeated_rows']:,}) stay with it in every split.")
    if "grouped_by" in data:
        sentences.append(f"The rows of one {data['grouped_by']!r} stay together in every split.")
    if "is_ordered" in data:
        sentences.append("Every split tests on later rows than it trains on.")
    return sentences


def outcome_name(result: Result) -> str:
    """For a heading. A label of the time, such as "Follow-up", would not say what is predicted."""
    target = result.label(result.target)
    return result.labels.get("event", target) if result.task == "survival" else target


def output_title(model: Model, target: str, labels: Mapping[str, str]) -> str:
    """What the model predicts."""
    name = labels.get(target, target)
    if isinstance(link := model.link, ProportionalHazards):
        event = link.event or ("the event" if target in labels else "")
        if label := labels.get("event"):  # a column of several kinds of end needs its value too
            event = label if not link.event or link.event.endswith(" = 1") else f"{label} ({link.event})"
        return replace(link, event=event).title(name)
    if model.positive is not None:
        return f"Probability that {name} is {model.classes[model.positive]}"
    return f"Probability of each class of {name}" if model.classes else f"Predicted {name}"


def risk_sentences(link: Link) -> list[str]:
    """What a risk means, where that is more than its title says."""
    sentences = []
    if isinstance(link, CumulativeIncidence) and link.competing:
        sentences.append("A competing event may come first, and the risk allows for that.")
    if isinstance(link, CumulativeIncidence) and link.entry is not None:
        sentences.append(
            f"The risk is for a row that is free of events at its {link.entry!r}, or at {link.start:,.10g} "
            "if it gives none, and whose values stay as they are."
        )
    return sentences


def search_sentences(result: Result) -> list[str]:
    work = f"scored {counted(result.n_subsets, 'subset')}"
    if result.n_evaluations != result.n_subsets:
        work += f" in {counted(result.n_evaluations, 'evaluation')}"
    ending = ENDINGS[result.stopped_by]
    if result.exact and result.stopped_by != "proof":
        ending = "That is every admissible one, so the front is exact."
    if result.exact and not result.n_splits:
        ending = ending.replace("is exact.", "is exact for the search score.")
    name = "genetic" if result.algorithm == "ga" else result.algorithm
    sentences = [f"The {name} search {work}.", ending]
    if result.sample:
        sentences.append(sample_sentence(result.sample, result.scoring))
    if result.partial:
        sentences.append("The result is partial.")
    return sentences


def sample_sentence(sample: Sample, scoring: str, subject: str = "It") -> str:
    searched, name = f"{subject} saw a sample of {sample['search_rows']:,} rows", error_name(scoring)
    if "finalists" not in sample:
        return f"{searched}, and the figures are of that sample."
    where = "on all rows"
    if "test_rows" in sample:
        where = f"for {sample['test_rows']:,} test rows against {sample['training_rows']:,} training rows"
    return f"{searched}; {counted(sample['finalists'], 'finalist')} then had the {name} measured {where}."


def genetic_sentence(genetic: Genetic) -> str:
    bound = genetic["bound"] if isinstance(genetic["bound"], str) else f"{genetic['bound']:,}"
    return (
        f"In {counted(genetic['generations'], 'generation')} the {genetic['fitness']} fitness reached "
        f"{genetic['best_fitness']:.4g}, and {100 * genetic['visited_share']:.3g}% of the admissible subsets "
        f"were visited. Disjoint generations would visit all within {bound}."
    )


def agreement_of(result: Result) -> Resampling | Stability | None:
    """From reruns of the whole procedure with the present rule and limits; else from a quick selection."""
    estimate, resampling = result.estimate, result.resampling
    is_alike = estimate and all(
        dict(estimate["pick"])[key] == dict(result.pick)[key] for key in ("decided_by", "limits")
    )
    own = estimate.get("stability") if estimate and is_alike else None
    return (
        resampling if not own or (own["are_folds"] and resampling and resampling["is_own_learner"]) else own
    )


def stability_sentence(result: Result) -> str:
    """The bands are those that Nogueira, Sechidis and Brown suggest."""
    if not (agreement := agreement_of(result)) or agreement.get("is_own_learner") is False:
        return ""
    index = agreement["stability"]
    runs = counted(agreement["n_resamples"], "outer fold" if agreement.get("are_folds") else "resample")
    subject = "" if "movement" in agreement else " of a quick forward selection"
    if index is None:
        return f"All {runs} chose every feature that was open to them."
    band = "high" if index > 0.75 else "moderate" if index >= 0.4 else "low"
    gloss = "1 means the same columns each time"
    return f"Stability{subject} across {runs} is {band} (Nogueira's index {index:.2f}: {gloss})."
