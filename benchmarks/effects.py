"""How often the 95% intervals of effects, and the bands of curves, hold the truth. The tables are synthetic.

Of twelve columns, a straight one, a bent one, a weak one and a category matter. The columns are chosen by the
defaults each time, and an interval counts only where its column was chosen.
"""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from featurefront import ParetoClassifier, ParetoRegressor, ParetoSurvival

import common

N_RUNS, SIZES = 200, (300, 3000)
CASES = ("two classes", "a number", "counts", "survival", "two classes, weights", "two classes, groups")
CURVES = {"straight": lambda x: 0.7 * x, "bent": lambda x: np.tanh(1.5 * x), "weak": lambda x: 0.2 * x}
LEVELS = {"p": 0.0, "q": 0.7, "r": -0.5}


def simulated(case, n_rows, rng):
    """The predictor, its arguments, and the factor on every effect."""
    units = np.arange(n_rows) // 5 if "groups" in case else np.arange(n_rows)
    cells = 0.5 * rng.normal(size=(n_rows, 1)) + rng.normal(size=(n_rows, 11))
    X = pd.DataFrame((cells + rng.normal(size=(n_rows, 11))[units]) / 1.5, columns=[*CURVES, *"abcdefgh"])
    X["kind"] = rng.choice(list(LEVELS), n_rows, p=[0.5, 0.3, 0.2])[units]
    score = sum(curve(X[name]) for name, curve in CURVES.items()) + X["kind"].map(LEVELS)
    X["bent"] = X["bent"].mask(rng.random(n_rows) < 0.03)
    if case == "a number":
        return (
            ParetoRegressor(),
            {"X": X, "y": score + rng.normal(size=n_rows) * (1 + (X["straight"] > 0))},
            1,
        )
    if case == "counts":
        return ParetoRegressor(link="log"), {"X": X, "y": rng.poisson(np.exp(score / 2))}, 0.5
    if case == "survival":
        death, end = rng.exponential(np.exp(-0.7 * score)), rng.uniform(0, 3, n_rows)
        y = pd.DataFrame({"time": np.minimum(death, end), "event": death < end})
        return ParetoSurvival(), {"X": X, "y": y}, 0.7
    # Half of a group's rows share their noise, which keeps the odds ratios those of the population.
    noise = rng.logistic(size=(2, n_rows))
    y = score + np.where(rng.random(n_rows) < 0.5, noise[0][units], noise[1]) > 0.5
    roles = {"groups": units} if "groups" in case else {}
    roles |= {"sample_weight": rng.lognormal(0, 0.7, n_rows)} if "weights" in case else {}
    return ParetoClassifier(), {"X": X, "y": y, **roles}, 1


def one_run(case, n_rows, seed):
    warnings.simplefilter("ignore")
    model, given, factor = simulated(case, n_rows, np.random.default_rng([seed, n_rows, CASES.index(case)]))
    model, rows = model.set_params(n_jobs=1).fit(**given), []
    scale = np.log if model.model_.additive.link.ratio else float
    for each in model.effects_.itertuples():
        curve = LEVELS.get if each.feature == "kind" else CURVES.get(each.feature, lambda x: 0)
        end, start = (
            curve(text if text in LEVELS else float(text)) for text in each.contrast.split(" against ")
        )
        title = {"weak": "Weak effect", "kind": "Levels"}.get(
            each.feature, "Strong effects" if each.feature in CURVES else "No effect"
        )
        rows.append((title, scale(each.low) <= factor * (end - start) <= scale(each.high)))
    for name in {"straight", "bent"} & set(model.features_):
        term, curve = model.model_.additive.main_effects[name], CURVES[name]
        misses = np.array(term.values[0]) - factor * curve(np.array(term.knots))
        misses -= np.average(misses, weights=term.shares)  # a curve's level is the intercept's
        rows.append(
            ("Bands", np.average(np.abs(misses) <= 1.96 * np.array(term.errors[0]), weights=term.shares))
        )
    return [(f"{case}, {n_rows:,} rows", *row) for row in rows]


def main():
    runs = Parallel(-1)(
        delayed(one_run)(case, n_rows, seed) for case in CASES for n_rows in SIZES for seed in range(N_RUNS)
    )
    held = pd.DataFrame([row for run in runs for row in run], columns=["Case", "of", "holds"]).astype(
        {"holds": float}
    )
    figures = held.groupby(["Case", "of"], sort=False)["holds"].agg(["mean", "size"])
    cells = figures["mean"].map("{:.0%}".format) + figures["size"].map(" of {}".format)
    table = cells.unstack().loc[
        held["Case"].unique(), ["Strong effects", "Levels", "Bands", "Weak effect", "No effect"]
    ]
    common.print_frame(
        f"The share of intervals that hold the truth, in {N_RUNS} runs a case:", table.fillna("never chosen")
    )


if __name__ == "__main__":
    main()
