"""How long whole commands take beside the last release's, and what the shorter searches cost."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from fit_speed import synthetic
from joblib import Parallel, delayed

from featurefront import ParetoSelector

import common
import last_release
import tables

CLINIC = (Path(__file__).parents[1] / "examples/clinic.csv", "--target=readmitted")
TALL, N_SPLITS = ("adult", "hmeq", "ist", "telco", "credit", "bank", "hypothyroid"), 4


def many_classes(file):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 30)).round(3)
    labels = (X[:, :8] @ rng.normal(size=(8, 100)) + rng.gumbel(size=(5000, 100))).argmax(axis=1)
    X[rng.random(X.shape) < 0.05] = np.nan
    pd.DataFrame(X).add_prefix("x").assign(y=[f"c{each}" for each in labels]).to_csv(file, index=False)
    return file


def commands(folder, released):
    data, tall = common.data_folder(), folder / "tall.csv"
    sides = {"then": {"PYTHONPATH": released}, "now": {}}

    def row(title, n_runs, *arguments, is_cold=False):
        """The quickest of its runs. `{}` stands for the side's own folder."""

        def once(side):
            own = [str(each).replace("{}", str(folder / side)) for each in arguments]
            cache = tempfile.mkdtemp(dir=folder) if is_cold else str(folder / f"compiled-{side}")
            return common.featurefront(*own, **sides[side], NUMBA_CACHE_DIR=cache)

        runs = [[once(side) for side in sides] for _ in range(n_runs)]
        then, now = (min(own, key=lambda run: run.seconds) for own in zip(*runs, strict=True))
        return [title, then.cost, now.cost, f"{now.seconds / then.seconds:.2f}"]

    out = "--out={}", "--overwrite"
    yield row("`fit` of the example, 300 x 12, with nothing compiled", 3, "fit", *CLINIC, *out, is_cold=True)
    yield row("The same, once compiled", 4, "fit", *CLINIC, *out)
    yield row(
        "`select` on hepatitis, 155 x 19", 3, "select", data / "paper/hepatitis.data", "--target=first", *out
    )
    yield row(
        "`select` on arrhythmia, 452 x 279",
        3,
        "select",
        data / "paper/arrhythmia.data",
        "--target=last",
        *out,
    )
    adult = data / "studies/adult.csv.gz", "--target=over_50k", "--exclude=fnlwgt"
    yield row("`select` on adult, 16,281 x 13", 1, "select", *adult, *out)
    pima = data / "more/pima-diabetes.csv", "--target=Outcome", "--estimator=logistic_regression"
    yield row("`select` with logistic regression on pima, 768 x 8", 3, "select", *pima, *out)
    row("", 1, "fit", data / "paper/hepatitis.data", "--target=first", "--no-estimate")  # compiles the proof
    classes = many_classes(folder / "classes.csv"), "--target=y", "--jobs=1"
    yield row("`fit` of 100 synthetic classes, 5,000 x 30, on one core", 1, "fit", *classes, *out)
    X, y = synthetic(1_000_000, 50)
    X.assign(y=y).to_csv(tall, index=False)
    yield row("`fit` of a synthetic CSV, 1,000,000 x 50", 1, "fit", tall, "--target=y", *out)
    scoring = "--predict", "--probabilities", "--out={}.csv"
    yield row("`apply` of that model to that file", 1, "apply", "{}", tall, *scoring)


def held_out_error(name, seed, budget):
    warnings.simplefilter("ignore")
    train, test = tables.split(name, seed)
    selector = ParetoSelector(max_evaluations=budget, random_state=seed).fit(*train)
    return name, budget or 0, np.mean(selector.model_.predict(test.X) != test.y), selector.n_evaluations_


def main():
    with tempfile.TemporaryDirectory() as folder, last_release.source() as released:
        common.print_table(["Command", last_release.NAME, "Now", "Ratio"], commands(Path(folder), released))
    tasks = [(name, seed, budget) for name in TALL for seed in range(N_SPLITS) for budget in (None, 2000)]
    rows = pd.DataFrame(Parallel(-1)(delayed(held_out_error)(*task) for task in tasks))
    means = rows.set_axis(["table", "budget", "error", "count"], axis=1).groupby(["budget", "table"]).mean()
    errors = pd.DataFrame(
        {"Default budget": means.loc[0, "error"], "2,000 evaluations": means.loc[2000, "error"]}
    )
    errors.loc["**Mean**"] = errors.mean()
    errors["Default evaluations"] = (
        means.loc[0, "count"].map("{:,.0f}".format).reindex(errors.index, fill_value="")
    )
    common.print_frame(f"The held-out error of `select` on tall tables, over {N_SPLITS} splits:", errors, 4)


if __name__ == "__main__":
    main()
