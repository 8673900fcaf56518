"""The words for what is found about a search, a model or an estimate."""

from featurefront.findings.finding import Finding, Wording, Words
from featurefront.messages import counted, listed


def _nothing_predicts(finding: Finding) -> Words:
    return Words(
        f"Nothing predicts {finding.columns[0]!r}: no column does clearly better than chance on its own "
        "terms. Do not rely on this model."
    )


def _flags_nobody(finding: Finding) -> Words:
    name = finding.facts["class"]
    return Words(
        f"The model flags nobody: it predicts the class {name!r} for none of its training rows.",
        _lower_cutoff(name),
    )


def _finds_few_cases(finding: Finding) -> Words:
    found, rows, name = (finding.facts[key] for key in ("found", "rows", "class"))
    return Words(
        f"On held-out rows it finds {found or 'none'} of the {rows:,} of class {name!r}.", _lower_cutoff(name)
    )


def _lower_cutoff(name: str) -> str:
    """The rare class need not be the positive one, and then a lower cutoff alone would do harm."""
    return (
        f"To flag the likeliest rows, give fit --positive {name!r} and a lower --cutoff (positive=, "
        "cutoff=). The report shows what each gives."
    )


def _predicts_by_absence(finding: Finding) -> Words:
    verb = "predicts" if len(finding.columns) == 1 else "predict"
    return Words(
        f"{listed(finding.columns)} {verb} mainly by being absent. That will not carry over if gaps arise "
        "otherwise in use.",
        "--gaps fill (gaps='fill') ignores the fact of a gap.",
    )


def _effect_changes(finding: Finding) -> Words:
    return Words(
        f"The effect of {listed(finding.columns)} {finding.facts['change']} over time, so hazards are not "
        "proportional. The model has the average effect: risks at early or late horizons may be off."
    )


def _trees_do_better(finding: Finding) -> Words:
    facts = finding.facts
    lead = (
        f"A flexible model (trees on all columns) does clearly better: {facts['metric']} "
        f"{facts['value']:.3f}, which is {facts['lead']:.3f} more."
    )
    if facts["all_columns_do_too"]:
        return Words(
            f"{lead} So does this model with all columns.", "Try a larger one, with the pick 'best'."
        )
    return Words(
        f"{lead} Columns may act together, which an additive model misses.",
        f"Try --estimator {facts['estimator']}."
        if facts["estimator"]
        else "Try adding their products as columns.",
    )


def _class_order_matters(finding: Finding) -> Words:
    facts = finding.facts
    return Words(
        "Equal votes go to the class whose name sorts first, so the names of the classes move the figures: "
        f"in the reverse order this subset's {facts['score']} would be {facts['reversed']:.3f}, not "
        f"{facts['error']:.3f}."
    )


def _named_features(finding: Finding) -> Words:
    return Words(
        "You named these features. If you did so after seeing these rows, the estimate cannot account for "
        "that choice, and flatters. Only new rows can: see validate."
    )


def _searches_a_sample(finding: Finding) -> Words:
    return Words(
        "The search uses a sample of {sampled:,} of the {rows:,} rows, and its finalists are scored again on "
        "the whole table.".format(**finding.facts),
        "--max-rows all (max_rows=None) searches all.",
    )


def _long_search(finding: Finding) -> Words:
    facts = finding.facts
    return Words(
        f"{counted(facts['evaluations'], 'evaluation')} on {facts['rows']:,} rows may take "
        f"{facts['minutes']:,} minutes of one core.",
        "A smaller budget, max_rows or max_time shortens that.",
    )


def _search_starts_again(finding: Finding) -> Words:
    statement = "The stored work was scored under other rules than this release's, so it starts again."
    if count := finding.facts["subsets"]:
        statement += f" Its front, of {counted(count, 'subset')}, is scored anew and competes too."
    return Words(statement)


def _halves_too_small(finding: Finding) -> Words:
    return Words("{unfit:,} of the {halves:,} halves were too small to be fitted.".format(**finding.facts))


def _no_estimate(finding: Finding) -> Words:
    return Words(f"The performance on new rows could not be estimated. {finding.facts['cause']}")


def _validates_training_rows(finding: Finding) -> Words:
    return Words("These look like the training rows. If they are, the figures flatter, and validate nothing.")


def _few_new_rows(finding: Finding) -> Words:
    return Words(
        "There are too few {counted_as} ({count}), so these figures are very uncertain.".format(
            **finding.facts
        ),
        "Aim for at least 100.",
    )


def _thin_subgroups(finding: Finding) -> Words:
    facts = finding.facts
    return Words(
        f"The figures of {listed(facts['subgroups'])} rest on under {facts['least']} {facts['counted_as']}, "
        "and say little."
    )


def _short_follow_up(finding: Finding) -> Words:
    return Words(
        "Follow-up ends at {follow_up:g}, before the horizon {horizon:g}, so the risks cannot be "
        "judged.".format(**finding.facts)
    )


def _role_absent(finding: Finding) -> Words:
    return Words(
        f"The new rows have no {listed(finding.columns)}, so they are taken as independent and of equal "
        "weight."
    )


def _fewer_folds(finding: Finding) -> Words:
    return Words("With only {cause}, {folds} folds are used instead of {wanted}.".format(**finding.facts))


KINDS: dict[str, Wording] = {
    "nothing_predicts": _nothing_predicts,
    "flags_nobody": _flags_nobody,
    "finds_few_cases": _finds_few_cases,
    "predicts_by_absence": _predicts_by_absence,
    "effect_changes": _effect_changes,
    "trees_do_better": _trees_do_better,
    "class_order_matters": _class_order_matters,
    "named_features": _named_features,
    "searches_a_sample": _searches_a_sample,
    "long_search": _long_search,
    "search_starts_again": _search_starts_again,
    "halves_too_small": _halves_too_small,
    "no_estimate": _no_estimate,
    "validates_training_rows": _validates_training_rows,
    "few_new_rows": _few_new_rows,
    "thin_subgroups": _thin_subgroups,
    "short_follow_up": _short_follow_up,
    "role_absent": _role_absent,
    "fewer_folds": _fewer_folds,
}
