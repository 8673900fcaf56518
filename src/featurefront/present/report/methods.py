"""The methods paragraph. Each sentence follows the run's settings, so that it can go into a paper."""

from featurefront.learners.additive.banding import MOST_BANDS
from featurefront.messages import check_choice, counted, listed
from featurefront.metrics.intervals import Interval
from featurefront.metrics.registry import METRICS, in_a_sentence
from featurefront.model.formula import Formula
from featurefront.model.tables import totals_of
from featurefront.picking.rules import RULES
from featurefront.present import performance, wording
from featurefront.results.records import Estimate, Pick, SampleSize
from featurefront.results.result import Result

_OBJECTIVES = {
    "error": "the cross-validated error",
    "n_features": "the number of features",
    "missing": "the subset's share of the table's gaps",
    "incomplete_rows": "the share of rows with a missing value in the subset",
    "cost": "the cost of the features",
}
_ALGORITHMS = {
    "exhaustive": "enumeration",
    "memetic": "a memetic algorithm (local moves and crossover)",
    "beam": "a stepwise beam search, followed by branch and bound where that was feasible",
    "racing": "racing, fold by fold, the proposals of an additive model and of the estimator's importances",
    "nsga3": "NSGA-III (Deb and Jain 2014)",
    "nsga2": "NSGA-II (Deb et al. 2002)",
    "spea2": "SPEA2 (Zitzler et al. 2001)",
    "ibea": "IBEA (Zitzler and Künzli 2004)",
    "knea": "KnEA (Zhang et al. 2015)",
    "daea": "DAEA (Xu et al. 2021)",
    "sparseea": "SparseEA (Tian et al. 2020)",
    "ga": "a genetic algorithm",
    "forward": "sequential forward selection",
    "backward": "sequential backward elimination",
    "floating_forward": "floating forward selection",
    "floating_backward": "floating backward elimination",
    "branch_and_bound": "branch and bound on the separation of the classes",
}
_SCALERS = {
    "minmax": "scaled to [0, 1]",
    "standard": "standardised to mean 0 and variance 1",
    "robust": "centred on the median and divided by the interquartile range",
    None: "not scaled",
}


def methods_paragraph(result: Result) -> str:
    parts = (_data, _constraints, _preparation, _scoring, _search, _resampling, _pick, _estimate, _software)
    return " ".join(sentence for part in parts for sentence in part(result))


def _error_meaning(result: Result) -> str:
    scoring = result.scoring
    if scoring.startswith("neg_"):
        return f"the {_score_name(scoring.removeprefix('neg_'))}"
    if "greater_is_better=False" in scoring:
        return f"the loss {scoring}"
    return f"1 minus the {_score_name(scoring)}"


def _score_name(scoring: str) -> str:
    names = {
        "r2": "R²",
        "roc_auc": "area under the ROC curve",
        "brier_score": "Brier score",
        "f1": "F1 score",
    }
    return names.get(scoring, scoring.replace("_", " ") if scoring.isidentifier() else f"score {scoring}")


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _data(result: Result) -> list[str]:
    data = result.data
    groups = f" in {counted(result.n_groups, 'group')}" if result.n_groups else ""
    kind = result.target_kind.describe(data["classes"])[1]
    return [
        f"Features for predicting {result.label(result.target)!r} ({kind}) were selected from "
        f"{counted(result.n_candidates, 'candidate column')} of {counted(data['rows'], 'row')}{groups}, with "
        f"{counted(data['missing_cells'], 'missing cell') if data['missing_cells'] else 'no missing cells'}.",
        *wording.sampling_sentences(result),
    ]


def _constraints(result: Result) -> list[str]:
    settings, sentences = result.settings, []
    if excluded := [name for name in result.excluded if name not in result.role_columns]:
        sentences.append(f"The analyst excluded {listed(map(result.label, excluded))}.")
    for reason in dict.fromkeys(result.set_aside.values()):
        names = [result.label(name) for name, own in result.set_aside.items() if own == reason]
        sentences.append(
            f"Before the search, {listed(names)} {'was' if len(names) == 1 else 'were'} set aside ({reason})."
        )
    rules = []
    if settings["min_features"] > 1:
        rules.append(f"have at least {settings['min_features']:,} features")
    if settings["max_features"] is not None:
        rules.append(f"have at most {counted(settings['max_features'], 'feature')}")
    if (keep := settings["keep"]) not in (None, []):
        names = keep if isinstance(keep, list) else [keep]
        are_names = all(name in result.feature_names for name in names)
        rules.append(f"contain {listed(names) if are_names else 'the columns that were fixed in advance'}")
    if settings["feature_groups"]:
        rules.append(f"hold all or none of each feature group ({len(settings['feature_groups']):,} in all)")
    return sentences + ([f"Subsets had to {_joined(rules)}."] if rules else [])


def _preparation(result: Result) -> list[str]:
    settings = result.settings
    if own := result.learner["own_preparation"]:
        return [own]
    scaler, imputer, steps = settings["scaler"], settings["imputer"], []
    if len(result.categorical) < len(result.feature_names):
        steps.append(f"numeric columns were {_SCALERS.get(scaler, f'transformed by {scaler}')}")
    if result.categorical:
        steps.append("categorical columns were one-hot encoded, each counting as one feature")
    gappy = {name for name, count in zip(result.feature_names, result.gaps["counts"], strict=True) if count}
    if gappy and imputer is None:
        steps.append("missing values were left to the estimator")
    elif gappy:
        how = f"with the column's {imputer}" if imputer in ("mean", "median") else f"by {imputer}"
        if gappy.difference(result.categorical):
            steps.append(f"missing numbers were filled {how}")
        if gappy.intersection(result.categorical):
            steps.append("missing categories took the mean of the encoding")
    return [f"Once before each search, {'; '.join(steps)}."]


def _of_hazards(formula: Formula, has_causes: bool) -> list[str]:
    if formula["scope"] == "at_horizon":
        cause = (
            "one total cannot stand for two hazards"
            if has_causes and formula["per_point"]
            else "effects changed over time"
        )
        return [
            f"Since {cause}, it was a binomial model of the event by the horizon, with a "
            "complementary log-log link and inverse probability of censoring weights."
        ]
    sentences = ["It was a Cox model, with Efron's handling of ties and of the baseline hazard."]
    if formula["scope"] != "any_time":
        sentences.append("Since effects changed over time, follow-up was ended at the horizon.")
    if formula.get("competing"):
        sentences.append(
            "The event and all competing events together each had a cause-specific hazard on the same "
            "features, which were chosen for the event's cumulative incidence."
        )
    if formula.get("entry"):
        sentences.append("A row was at risk only after its entry.")
    return sentences


def _of_reference(result: Result) -> list[str]:
    """For a search that scores subsets against a reference model, and not in folds."""
    model, scale = result.learner["description"], performance.scale_of(result)
    sentences = [f"The model was {model}. Its terms added up to {scale}."]
    if result.formula and "events" in result.data:
        sentences += _of_hazards(result.formula, bool(result.data.get("competing_events")))
    sentences += [
        "A reference model averaged over the subsets of all candidate features, under a spike-and-slab prior "
        "(George and McCulloch 1993).",
        "A subset's search score was the share of the reference's fitted values that its penalised least "
        "squares fit left unexplained, after Piironen, Paasiniemi and Vehtari (2020).",
    ]
    if result.additive and result.additive.pairs:
        sentences.append(
            "A subset that held both features of an interaction in the reference was credited with it."
        )
    return [
        *sentences,
        "The chosen model's terms were then fitted to the outcome, and shrunk by the calibration slope that "
        "the reference gave them.",
    ]


def _scoring(result: Result) -> list[str]:
    if not result.n_splits:
        return _of_reference(result)
    settings, model = result.settings, result.learner["description"]
    if isinstance(settings["cv"], int | None):
        kind = "grouped " if result.n_groups else result.target_kind.folds_name
        folds = f"{kind}{result.n_splits}-fold cross-validation"
        folds = counted(result.n_splits, "forward split") if "is_ordered" in result.data else folds
    else:
        folds = f"{counted(result.n_splits, 'split')} given by {settings['cv']}"
    return [f"A subset's error was {_error_meaning(result)} of {model}, averaged over {folds}."]


def _search(result: Result) -> list[str]:
    settings = result.settings
    known = _OBJECTIVES if result.n_splits else _OBJECTIVES | {"error": "the search score"}
    objectives = _joined([known.get(name, f"the function {name}") for name in result.objectives])
    algorithm = _ALGORITHMS.get(result.algorithm, result.algorithm)
    if result.genetic and "selection" in settings:
        algorithm += (
            f" (population {settings['population_size']:,}, {settings['selection']} selection, "
            f"{settings['crossover']} crossover{', disjoint generations' if settings['disjoint'] else ''})"
        ).replace("_", "-")
    sentences = [f"Subsets were searched by {algorithm}."]
    if result.genetic:
        own = ", with the error measured on the training rows" if settings.get("resubstitution") else ""
        generations = counted(result.genetic["generations"], "generation")
        sentences.append(f"It minimised the {result.genetic['fitness']} fitness{own} for {generations}.")
    sentences.append(
        f"The Pareto front over {objectives} was taken from the {counted(result.n_subsets, 'subset')} scored "
        f"in {counted(result.n_evaluations, 'evaluation')}; it has {counted(len(result.front), 'point')} and "
        f"is {'exact' if result.exact else 'not proven to be complete'}."
    )
    if result.sample:
        sentences.append(wording.sample_sentence(result.sample, result.scoring, "The search"))
    if result.partial:
        sentences.append("The run was interrupted, and its result is partial.")
    return sentences


def _resampling(result: Result) -> list[str]:
    if not (resampling := result.resampling):
        return []
    model = "k-nearest neighbours"
    if not resampling["is_own_learner"]:
        note = result.target_kind.strata_note
        model += f", as a stand-in for the estimator{f' and {note}' if note else ''},"
    index = resampling["stability"]
    stability = "" if index is None else f"; its stability index (Nogueira et al. 2018) was {index:.2f}"
    return [
        f"Forward selection on the Brier score of {model} was repeated in {resampling['n_resamples']} "
        f"subsamples of the rows{stability}."
    ]


def _method(pick: Pick, path: str) -> str:
    check_choice(f"The run is damaged: {path}.decided_by", pick["decided_by"], RULES)
    return pick.get("method", RULES[pick["decided_by"]].method)


def _pick(result: Result) -> list[str]:
    limits, features = result.pick["limits"], [*map(result.label, result.picked["features"])]
    method = _method(result.pick, "pick")
    bounds = [
        f"none of {listed(map(result.label, most))}" if isinstance(most, list) else _limit(name, most)
        for name, most in limits.items()
        if name not in ("features", "gap_price")
    ]
    within = f"Among subsets with {_joined(bounds)}, the" if bounds else "The"
    return [
        f"{within} choice was {method}.",
        f"That gave {counted(len(features), 'feature')}: {listed(features, most=30)}.",
        *_form(result),
        *_output(result),
        *_effects(result),
    ]


def _form(result: Result) -> list[str]:
    if not (model := result.additive):
        return []
    if model.per_point:
        return [
            f"That model was then turned into a score of {totals_of(model)['points'].max():,} points: "
            f"up to {MOST_BANDS} bands for each feature, with round cut-offs, and whole points for each band "
            "and for a missing value were fitted to its linear predictor by weighted least squares."
        ]
    return [f"The model had {counted(len(model.pairs), 'interaction') if model.pairs else 'no interaction'}."]


def _limit(name: str, most: float) -> str:
    if name == "max_features":
        return f"at most {counted(int(most), 'feature')}"
    if name == "max_cost":
        return f"a cost of at most {most:,.10g}"
    if name == "max_missing":
        return f"at most {100 * most:g}% of the table's missing values" if most else "no missing values"
    return (
        f"a missing value in at most {100 * most:g}% of the rows" if most else "no missing value in any row"
    )


def _effects(result: Result) -> list[str]:
    if not (result.additive and any(term.contrast_errors for term in result.additive.main_effects.values())):
        return []
    return [
        "The 95% intervals of effects came from the posterior of the penalised fit, or from the sandwich "
        "estimate where that was wider, plus the estimated bias of shrinkage; they are conditional on "
        "the choice of features."
    ]


def _output(result: Result) -> list[str]:
    if not result.data["classes"]:
        return []
    if result.formula and result.data["classes"] == 2 and not result.settings.get("cutoff"):
        return [
            "Classes were neither resampled nor reweighted. Accuracy was measured at a probability of 0.5."
        ]
    cutoff = result.settings.get("cutoff") or 0.5
    decision = (
        f"a row was classed as positive from a probability of {cutoff:g}"
        if result.data["classes"] == 2
        else "a row was given its likeliest class"
    )
    if isinstance(result.learner["settings"].get("estimator"), str):  # the user's own, which may do anything
        return [f"Any resampling or reweighting of the classes was the estimator's own, and {decision}."]
    return [f"Classes were neither resampled nor reweighted, and {decision}."]


def _estimate(result: Result) -> list[str]:
    if result.updates:
        return [
            *(performance.update_sentence(each, result.task) for each in result.updates),
            "The kind of update was chosen by marginal likelihood from those of Vergouwe et al. "
            "(2017), and the whole update was repeated in a cross-validation of the new rows.",
            *_figures(result.updates[-1]["metrics"]),
        ]
    if not (estimate := result.estimate):
        return ["The performance on new rows was not estimated."]
    grouped = ", with no group on both sides of a split" if result.n_groups else ""
    sentences = [
        "The whole procedure (preparation, search and choice) was repeated in "
        f"{counted(len(estimate['folds']), 'outer fold')} of a nested cross-validation{grouped}.",
        *_metrics(estimate, result.task),
    ]
    if result.n_splits:
        sentences.append(performance.error_sentence(estimate, result.target_kind))
    if (pick := estimate["pick"]) != result.pick:
        method = _method(pick, "estimate.pick")
        limits = ", within limits" if pick["limits"] else ""
        sentences.append(f"The folds' choice was {method}{limits}, which on all rows gave this same subset.")
    return sentences


def _metrics(estimate: Estimate, task: str) -> list[str]:
    if not estimate["metrics"]:
        return []
    return [
        "Metrics were computed from the held-out predictions, with 95% intervals from a Bayesian bootstrap "
        "(Rubin 1981), widened for the overlap of the folds.",
        *_figures(estimate["metrics"]),
        *([_sample_size(size, task)] if (size := estimate.get("sample_size")) else []),
    ]


def _figures(metrics: dict[str, Interval]) -> list[str]:
    figures = [
        f"{in_a_sentence(METRICS[name].title)} {performance.with_span(each)}"
        for name, each in metrics.items()
    ]
    return [f"The estimates were: {'; '.join(figures)}."] if figures else []


def _sample_size(size: SampleSize, task: str) -> str:
    return (
        f"For {counted(size['parameters'], 'candidate parameter')} and "
        f"{performance.anticipated_r2(size, task)}, the criteria of Riley et al. (2019) required "
        f"{size['needed']:,} rows; the effective sample size was {size['rows']:,.0f}."
    )


def _software(result: Result) -> list[str]:
    others = [f"{name} {version}" for name, version in result.versions.items() if name != "featurefront"]
    return [
        f"The analysis used featurefront {result.versions['featurefront']} ({', '.join(others)}) with the "
        f"random seed {result.seed}."
    ]
