"""The additive learner's speed: one score beside scikit-learn, proofs of a front, and whole commands."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from featurefront import ParetoClassifier, SelectionProblem

import common

_LEAKS = (
    "hospdead slos charges totcst totmcst avtisst sfdm2 surv2m surv6m prg2m prg6m dnr dnrday sps aps adlsc"
)


def synthetic(n_rows, n_columns, gaps=0.05):
    """Eight columns of falling weight predict the class. Every column has gaps of its own."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns)).round(3)
    y = (X[:, :8] @ np.linspace(1, 0.2, 8) + rng.logistic(size=n_rows) > 0).astype(int)
    X[rng.random(X.shape, np.float32) < rng.uniform(0, 2 * gaps, n_columns)] = np.nan
    return pd.DataFrame(X).add_prefix("x"), y


def scoring(n_rows):
    X, y = synthetic(n_rows, 50)
    problem, matrix, rng = (
        SelectionProblem(X, y, estimator="additive"),
        common.prepared(X),
        np.random.default_rng(0),
    )

    def peer(masks):
        return [
            cross_val_score(LogisticRegression(), matrix[:, mask], y, cv=problem.splits) for mask in masks
        ]

    rounds = [
        [
            common.seconds(score, common.random_masks(rng, count, 50, 5)) / count
            for score, count in ((problem.evaluate, 20_000), (peer, 2))
        ]
        for _ in range(4)
    ]
    own, theirs = np.median(rounds[1:], axis=0)
    return [f"{n_rows:,}", f"{own * 1e6:.2f} µs", f"{theirs * 1e3:.0f} ms", f"{theirs / own:,.0f}x"]


def proof(n_rows, n_columns, max_features):
    model = ParetoClassifier(max_features=max_features, n_jobs=-1)
    seconds = common.seconds(model.fit, *synthetic(n_rows, n_columns))
    return [
        f"{n_rows:,} x {n_columns}",
        max_features or "",
        "yes" if model.exact_ else "no",
        f"{seconds:.1f} s",
    ]


def commands(folder):
    data = common.data_folder()
    files = {
        "arrhythmia, 452 x 279": (data / "paper/arrhythmia.data", "--target=last"),
        "ames, 2,930 x 79": (data / "outcomes/ames.csv.gz", "--target=SalePrice", "--exclude=PID"),
        "support2, 9,105 x 29, survival": (
            data / "outcomes/support2.csv.gz",
            "--target=d.time",
            "--event=death",
            *(f"--exclude={name}" for name in _LEAKS.split()),
        ),
        "Prostate-GE, 102 x 5,966": (data / "more/Prostate-GE.mat", "--target=Y"),
    }
    for n_rows in (1000, 100_000):
        X, y = synthetic(n_rows, 50)
        X.assign(y=y).to_csv(file := folder / f"{n_rows}.csv", index=False)
        files[f"Synthetic, {n_rows:,} x 50"] = (file, "--target=y")
    for name, arguments in files.items():
        yield [name, common.featurefront("fit", *arguments, "--out", folder / "run", "--overwrite").cost]


def main():
    proof(500, 20, None)  # compiles
    header = ["Rows", "A new subset of 5", "`cross_val_score`, logistic", "Ratio"]
    common.print_table(header, map(scoring, (500, 100_000)))
    print()
    cases = [(n_rows, *shape) for shape in ((20, None), (60, 5)) for n_rows in (500, 100_000, 1_000_000)]
    common.print_table(
        ["Table", "`max_features`", "Proven", "Whole `fit` in Python"], (proof(*each) for each in cases)
    )
    print()
    with tempfile.TemporaryDirectory() as folder:
        common.print_table(["Table", "`featurefront fit --out`"], commands(Path(folder)))


if __name__ == "__main__":
    main()
