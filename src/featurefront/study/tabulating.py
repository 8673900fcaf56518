"""A study's tables, as text."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from featurefront.messages import counted
from featurefront.study.analysis import Comparison
from featurefront.study.grids import Bold, Grid
from featurefront.study.measures import INDICATORS

SUBSET_COLUMNS = {
    "front_missing": "found: missing",
    "front_test_error": "found: test error",
    "picked_n_features": "picked: size",
    "picked_missing": "picked: missing",
    "picked_train_error": "picked: training error",
    "picked_test_error": "picked: test error",
}


def data_grid(study: Comparison) -> Grid:
    rows = [
        [table, *(f"{count:,}" for count in counts), f"{share:.2%}"]
        for table, *counts, share in study.tables.itertuples(index=False)
    ]
    return Grid("The tables", ["table", "rows", "features", "classes", "missing cells", "of all cells"], rows)


def algorithms_grid(study: Comparison) -> Grid:
    evaluations = study.runs.groupby("algorithm")["n_evaluations"].agg(["min", "max"])
    rows = [
        [
            label,
            each.algorithm,
            ", ".join(each.objectives),
            "scaled" if each.scale_n_features else "a plain count",
            " to ".join(f"{count:,}" for count in evaluations.loc[label].unique()),
        ]
        for label, each in study.plan.algorithms.items()
    ]
    return Grid(
        "The algorithms", ["label", "algorithm", "objectives", "size seen as", "evaluations"], rows, 4
    )


def means_grid(study: Comparison, name: str, with_sd: bool = True) -> Grid:
    """Means with the best in bold and Welch's marks, as in the paper's Tables II to V."""
    title, sign, decimals = INDICATORS[name]

    def cell(row: Any) -> str:
        spread = f" ± {row.sd:.{decimals}f}" if with_sd and row.n_seeds > 1 else ""
        text = f"{row.mean:.{decimals}f}{spread} {row.welch_mark}".strip()
        return Bold(text) if row.best else text

    labels = list(study.plan.algorithms)
    rows = _rows(study, name, labels, cell, "welch_mark")
    if name in study.mean_ranks.index:
        rows.append(["mean rank", *_ranks(study.mean_ranks.loc[name])])
    return Grid(f"{title} ({'higher' if sign > 0 else 'lower'} is better)", ["table", *labels], rows)


def paired_grid(study: Comparison, name: str) -> Grid:
    def cell(row: Any) -> str:
        return f"{row.holm_p:.2g} {row.holm_mark}" if row.holm_mark else ""

    rivals = [label for label in study.plan.algorithms if label != study.baseline]
    title = f"{INDICATORS[name].title}: signed-rank p against {study.baseline}, after Holm's correction"
    return Grid(title, ["table", *rivals], _rows(study, name, rivals, cell, "holm_mark"))


def _rows(
    study: Comparison, name: str, labels: list[str], cell: Callable[[Any], str], mark: str
) -> list[list[str]]:
    """A row for each table, then the count of each mark."""
    summary = study.summary[study.summary["indicator"] == name]
    cells = {(row.table, row.algorithm): cell(row) for row in summary.itertuples()}
    tables = summary["table"].unique()
    rows = [[table, *(cells.get((table, label), "") for label in labels)] for table in tables]
    marks = ["".join(summary[mark][summary["algorithm"] == label]) for label in labels]
    tallies = [" / ".join(str(own.count(sign)) for sign in "+=-") if own else "" for own in marks]
    return [*rows, ["count of + / = / -", *tallies]] if any(marks) and len(tables) > 1 else rows


def _ranks(ranks: pd.Series) -> list[str]:
    return [Bold(f"{rank:.2f}") if rank - ranks.min() < 1e-9 else f"{rank:.2f}" for rank in ranks]


def ranks_grid(study: Comparison) -> Grid:
    rows = [[INDICATORS[name].title, *_ranks(ranks)] for name, ranks in study.mean_ranks.iterrows()]
    return Grid("Mean ranks (1 is the best)", ["indicator", *study.plan.algorithms], rows)


def subset_means(study: Comparison) -> pd.DataFrame:
    columns = [*SUBSET_COLUMNS, "all_features_test_error"]
    return study.runs.groupby(["table", "algorithm"], sort=False)[columns].mean().reset_index()


def subsets_grid(study: Comparison) -> Grid:
    """Missingness beside test error: what a search gains, or loses, by its third objective."""
    marks = study.summary.set_index(["table", "algorithm", "indicator"])["holm_mark"].to_dict()
    rows = []
    for row in subset_means(study).to_dict("records"):
        key = row["table"], row["algorithm"]
        cells = [f"{row[name]:.{INDICATORS[name].decimals}f} {marks[*key, name]}" for name in SUBSET_COLUMNS]
        rows.append([*key, *map(str.strip, cells), f"{row['all_features_test_error']:.3f}"])
    header = ["table", "algorithm", *SUBSET_COLUMNS.values(), "all features: test error"]
    title = f"The subsets found and picked (means; + where {study.baseline} is lower by the signed-rank test)"
    return Grid(title, header, rows, 2)


def conditions(study: Comparison) -> list[str]:
    """What a reader must know about how the figures came about."""
    seeds = study.runs.groupby("table", sort=False)["seed"].nunique()
    counts = ", ".join(f"{count} on {table}" for table, count in seeds.items())
    used = counted(int(seeds.iloc[0]), "seed") if seeds.nunique() == 1 else f"these counts of seeds: {counts}"
    lines = [
        f"{counted(len(study.plan.algorithms), 'algorithm')} on {counted(len(seeds), 'table')}, with {used}. "
        "A seed is one 70/30 split, shared by all algorithms.",
        _fronts_compared(study),
    ]
    if study.plan.settings.impute_first:
        lines.append("Scaling and imputation were learned before the split, so they saw the test rows.")
    for name, table in study.plan.tables.items():
        if table.max_rows:
            sample = f"{table.max_rows:,} of its {table.rows:,} rows"
            lines.append(f"On {name}, each seed used a stratified sample of {sample}.")
        if table.exclude:
            lines.append(f"On {name}, these columns were excluded: {', '.join(table.exclude)}.")
    return lines


def _fronts_compared(study: Comparison) -> str:
    if study.front == "all":
        return "Each algorithm is credited with the front of all that it scored."
    others = ", ".join(study.without_population)
    exception = f" Having none, these are credited with all that they scored: {others}." if others else ""
    return f"Each algorithm is credited with the front of its final population.{exception}"


def legend(study: Comparison) -> str:
    if not study.summary["welch_mark"].astype(bool).any():
        return "Nothing was tested: that takes two algorithms and two seeds."
    return (
        f"+ means that {study.baseline} is better than the algorithm in that column, - that it is worse, and "
        "= that Welch's t-test finds no difference at 95%."
    )
