"""The experiments behind the defaults of GeneticSelector. Name `fitness` or `operators` to run only one."""

import sys

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from featurefront import GeneticSelector, SelectionProblem
from featurefront.data.samples import sample_rows
from featurefront.search.algorithms.genetic.settings import FLIPS_OF_A_CHILD

import common
import tables

FITNESS_TABLES = (
    *("va", "hungarian", "vote", "primary-tumor", "hepatitis", "horse-colic", "kidney", "pcos", "sonar"),
    *("arrhythmia", "secom", "madelon", "colon", "warppie"),
)
FITNESSES = {
    "`oluleye_ratio`": {"fitness": "oluleye_ratio"},
    "`oluleye_ratio`, resubstitution": {"fitness": "oluleye_ratio", "resubstitution": True},
    "`oluleye_exp`": {"fitness": "oluleye_exp"},
    **{
        f"`weighted`, size {weight}": {"fitness": "weighted", "fitness_weights": {"n_features": weight}}
        for weight in (0.01, 0.1, 0.5)
    },
}
OPERATOR_TABLES = ("hungarian", "horse-colic", "sonar", "arrhythmia", "madelon", "colon")
OPERATORS = [
    *(("population_size", size) for size in (10, 20, 50, 100, 200)),
    *(("flips", flips) for flips in (0.25, 0.5, 1, 2, 4)),
    *(("selection", name) for name in ("roulette", "boltzmann", "tournament", "rank", "steady_state")),
    *(("crossover", name) for name in ("one_point", "two_point", "n_point", "uniform")),
    ("initial_density", 0.5),
    ("disjoint", True),
]


def split(name, seed, most_rows):
    """A stratified 70% of the rows, cut to `most_rows`; and all the others, to test on."""
    X, y, _ = tables.load(name)
    strata = np.unique(y, return_inverse=True)[1]
    train = sample_rows(strata, min(most_rows, int(0.7 * len(y))), np.random.default_rng(seed))
    test = np.setdiff1d(np.arange(len(y)), train)
    return X.iloc[train], np.asarray(y)[train], X.iloc[test], np.asarray(y)[test]


def mean_and_error(values):
    """The standard error is that of the mean over these tables, from the spread over seeds."""
    by_seed = values.groupby("seed").mean()
    return by_seed.mean(), by_seed.sem()


def compare_fitnesses(seeds=range(8), budget=2000):
    runs = []
    for name in FITNESS_TABLES:
        for seed in seeds:
            X, y, X_test, y_test = split(name, seed, 250)
            masks = {"All features": np.ones(X.shape[1], bool)}
            for label, options in FITNESSES.items():
                selector = GeneticSelector(max_evaluations=budget, random_state=seed, **options)
                masks[label] = selector.fit(X, y).get_support()
            errors = SelectionProblem(X, y).held_out_errors(X_test, y_test, list(masks.values()))
            for (label, mask), error in zip(masks.items(), errors, strict=True):
                runs.append((label, name, seed, error, error - errors[0], mask.sum()))
    runs = pd.DataFrame(runs, columns=["label", "table", "seed", "error", "change", "size"])
    runs = runs.set_index(["label", "table", "seed"])
    rows = []
    for label, own in runs.groupby("label", sort=False):
        change = "{:+.3f} ± {:.3f}".format(*mean_and_error(own["change"]))
        sizes = own["size"]
        rows.append([label, f"{own['error'].mean():.3f}", change, f"{sizes.median():g}"])
    common.print_table(["Fitness", "Held-out error", "Against all features", "Median size"], rows)
    print(runs["error"].groupby(["table", "label"]).mean().unstack().round(3).to_string(), file=sys.stderr)


def best_fitness(X, y, known, **options):
    """Each default is listed once for each setting, and run only once."""
    if flips := options.pop("flips", None):
        is_default = flips == FLIPS_OF_A_CHILD
        options["mutation_rate"] = None if is_default else flips / X.shape[1]
    selector = GeneticSelector(**options)
    if (key := repr(selector.get_params())) not in known:
        known[key] = selector.fit(X, y).result_.genetic["best_fitness"]
    return known[key]


def compare_operators(seeds=range(12), budget=5000):
    runs = []
    for name in OPERATOR_TABLES:
        for seed in seeds:
            X, y, _, _ = split(name, seed, 200)
            shared, known = {"max_evaluations": budget, "random_state": seed}, {}
            default = best_fitness(X, y, known, **shared)
            for setting, value in OPERATORS:
                fitness = best_fitness(X, y, known, **shared | {setting: value})
                runs.append((f"{setting}: {value}", name, seed, 1000 * (fitness - default)))
    runs = pd.DataFrame(runs, columns=["label", "table", "seed", "change"]).set_index(
        ["label", "table", "seed"]
    )
    cells = {}
    for label, own in runs["change"].groupby("label", sort=False):
        setting, _, value = label.partition(": ")
        change = "{:+.1f}±{:.1f}".format(*mean_and_error(own)) if own.any() else "default"
        cells.setdefault(setting, []).append(f"{value}: {change}")
    header = ["Setting", "Change in the best fitness, in thousandths; lower is better"]
    common.print_table(header, [[setting, "; ".join(own)] for setting, own in cells.items()])
    print(runs["change"].groupby(["label", "table"]).mean().unstack().round().to_string(), file=sys.stderr)


if __name__ == "__main__":
    threadpool_limits(1)
    for experiment in sys.argv[1:] or ["fitness", "operators"]:
        {"fitness": compare_fitnesses, "operators": compare_operators}[experiment]()
