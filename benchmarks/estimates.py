"""Whether `assess` tells the truth: on real tables, on pure noise; and the pick on a planted signal."""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from featurefront import Notice, ParetoSelector, assess

import common
import tables

N_SPLITS, N_SYNTHETIC, MOST_ROWS = 4, 20, 1000


def claims(train, test, seed):
    warnings.simplefilter("ignore", Notice)
    selector = ParetoSelector(random_state=seed).fit(*train)
    return {
        "lowest search score": selector.front_["error"].min(),
        "estimate": assess(selector, *train).error,
        "held-out error": 1 - selector.model_.score(test.X, test.y),
    }


def on_real(name, seed):
    return {"table": name, **claims(*tables.split(name, seed, MOST_ROWS), seed)}


def on_noise(seed):
    rng = np.random.default_rng(seed)
    return claims(*(tables.Table(rng.normal(size=(n, 40)), np.arange(n) % 2) for n in (60, 1000)), seed)


def on_planted(noise, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(500, 23))
    y = X[:, :3].sum(axis=1) + rng.normal(0, noise, 500) > 0
    support = ParetoSelector(random_state=seed).fit(X, y).get_support()
    return {
        "label noise (SD)": noise,
        "signal columns": support[:3].sum(),
        "noise columns": support[3:].sum(),
    }


def table_of(function, cases):
    return pd.DataFrame(Parallel(-1)(delayed(function)(*case) for case in cases))


def main():
    names = [name for name in tables.NAMES if name != "madelon"]
    real = (
        table_of(on_real, [(name, seed) for name in names for seed in range(N_SPLITS)])
        .groupby("table")
        .mean()
    )
    noise = table_of(on_noise, zip(range(N_SYNTHETIC)))
    means = {
        f"{len(names)} real tables, {N_SPLITS} splits each": real.mean(),
        f"Noise, 60 x 40, {N_SYNTHETIC} synthetic tables": noise.mean(),
    }
    common.print_frame("Means, with the default searches:", pd.DataFrame(means).T)
    misses = (real["estimate"] - real["held-out error"]).abs()
    print(f"\nFor one table it is off by {misses.mean():.3f} on average, and {misses.max():.3f} at most.")
    planted = table_of(on_planted, [(sd, seed) for sd in (0, 0.5, 1, 2) for seed in range(N_SYNTHETIC)])
    title = (
        f"What `auto` returns of 3 signal and 20 noise columns in 500 rows; means of {N_SYNTHETIC} tables:"
    )
    common.print_frame(title, planted.groupby("label noise (SD)").mean(), digits=2)


if __name__ == "__main__":
    main()
