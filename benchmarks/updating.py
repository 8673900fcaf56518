"""Updating for a new country of the International Stroke Trial.

A model is fitted on all other countries, and updated on 200 rows of the new one. It is judged on that
country's other rows, beside the model as it was, and new models of the 200 rows alone: ours, and a ridge of
all columns.
"""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from peers import Peers
from sklearn.metrics import brier_score_loss

from featurefront import ParetoClassifier, update

import common
import tables

N_ROWS, N_DRAWS, LEAST_ROWS = 200, 10, 400


def one_country(country, is_there):
    warnings.simplefilter("ignore")
    (X, y, _), rows = tables.load("ist"), []
    frozen = ParetoClassifier(n_jobs=1).fit(X[~is_there], y[~is_there])
    for seed in range(N_DRAWS):
        few, rest = np.split(np.random.default_rng(seed).permutation(np.flatnonzero(is_there)), [N_ROWS])
        updated = update(frozen, X.iloc[few], y.iloc[few])
        models = {
            "As it was": frozen,
            "Updated": updated,
            "New model": ParetoClassifier(n_jobs=1).fit(X.iloc[few], y.iloc[few]),
        }
        risks = {name: model.result_.additive.outputs(X.iloc[rest])[0] for name, model in models.items()}
        risks["New ridge"] = Peers(X.iloc[few], y.iloc[few].to_numpy(), X.iloc[rest], 2).ridge()[:, 1]
        scores = {name: brier_score_loss(y.iloc[rest], own) for name, own in risks.items()}
        record = updated.result_.updates[-1]
        rows.append(
            {
                "Country": country,
                **scores,
                "Its own estimate": record["metrics"]["brier"]["value"],
                "method": record["method"],
            }
        )
    return rows


def main():
    countries = pd.read_csv(common.data_folder() / "studies/ist.csv.gz")["COUNTRY"]
    large = [name for name, count in countries.value_counts().items() if count >= LEAST_ROWS]
    found = Parallel(-1)(delayed(one_country)(name, (countries == name).to_numpy()) for name in large)
    draws = pd.DataFrame([row for rows in found for row in rows])
    table = draws.drop(columns="method").groupby("Country", sort=False).mean()
    table.loc["**Mean**"] = table.mean()
    common.print_frame(f"The mean Brier score over {N_DRAWS} draws of the {N_ROWS} rows:", table, 4)
    print(
        "\nThe steps taken: "
        + ", ".join(f"{name} {count}" for name, count in draws["method"].value_counts().items())
        + "."
    )


if __name__ == "__main__":
    main()
