"""The time of `fit` beside the last release's and beside EBM's, and how it grows with the table."""

import tempfile
from pathlib import Path

import numpy as np
from fit_speed import synthetic
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

import common
import judging
import last_release
import tables

NAMES = (
    "hungarian",
    "arrhythmia",
    "prostate",
    "ames",
    "hmeq",
    "phoneme",
    "adult",
    "diamonds",
    "bike",
    "support2",
)
FOR_EBM = ("pima", "hungarian")  # on hmeq its defaults take minutes


def commands(folder, released):
    def both(name, table, *arguments):
        table.to_csv(file := folder / "table.csv", index=False)
        sides = [{"PYTHONPATH": released}, {}]
        runs = [
            [common.featurefront("fit", file, *arguments, **side).seconds for side in sides] for _ in range(2)
        ]
        then, now = np.min(runs, axis=0)  # the first of all has to compile
        return [name, f"{then:.1f} s", f"{now:.1f} s", f"{now / then:.2f}"]

    for name in NAMES:
        X, y, _ = tables.load(name)
        if tables.kind(name) != "survival":
            task = "classes" if tables.kind(name) == "classes" else "numbers"
            yield both(name, X.assign(outcome=y), "--target=outcome", f"--task={task}")
            continue
        yield both(name, X.join(y), "--target=time", "--event=event")
        causes = y["event"] * np.random.default_rng(0).integers(1, 3, len(y))
        yield both(
            f"{name}, its deaths dealt to two causes",
            X.join(y.assign(event=causes)),
            "--target=time",
            "--event=event=1",
        )


def beside_ebm(name):
    X, y, _ = tables.load(name)
    peer = ExplainableBoostingClassifier if tables.kind(name) == "classes" else ExplainableBoostingRegressor
    own = common.seconds(judging.PREDICTORS[tables.kind(name)]().fit, X, y)
    theirs = common.seconds(peer(n_jobs=-1).fit, X, y)
    return [name, f"{own:.2f} s", f"{theirs:.1f} s", f"{theirs / own:.0f}"]


def growth(folder, shape):
    X, y = synthetic(*shape)
    X.assign(y=y).to_csv(file := folder / "table.csv", index=False)
    return [
        "{:,} x {:,}".format(*shape),
        common.featurefront("fit", file, "--target=y", "--no-estimate").cost,
    ]


def main():
    with tempfile.TemporaryDirectory() as folder, last_release.source() as released:
        common.print_table(
            ["A whole `fit`", last_release.NAME, "Now", "Ratio"], commands(Path(folder), released)
        )
        print()
        judging.fitted("hmeq", 0)  # loads the compiled code
        common.print_table(
            ["A predictor's `fit`", "Ours", "EBM, with its defaults", "Times as long"],
            map(beside_ebm, FOR_EBM),
        )
        print()
        shapes = [(1000, 1500), (1000, 6000), (50_000, 50), (200_000, 50)]
        common.print_table(
            ["Synthetic", "`fit --no-estimate`"], (growth(Path(folder), each) for each in shapes)
        )


if __name__ == "__main__":
    main()
