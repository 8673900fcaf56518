"""Risks under competing events and under effects that change, on held-out rows, beside the peers."""

import warnings
from unittest import mock

import numpy as np
import pandas as pd
from hazardous import SurvivalBoost
from hazardous.metrics import brier_score_incidence, concordance_index_incidence
from joblib import Parallel, delayed
from peers import encode
from sklearn.model_selection import train_test_split
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.nonparametric import cumulative_incidence_competing_risks, kaplan_meier_estimator
from sksurv.util import Surv

from featurefront import ParetoSurvival

import common
import tables

N_SPLITS = 10
COMPETING = {  # file, time, event column, event, horizon, columns left out
    "mgus2": ("studies/mgus2.csv.gz", "etime", "event", 1, 120, "id ptime pstat futime death"),
    "melanoma": ("studies/melanoma.csv.gz", "time", "status", 1, 2000, ""),
    "pbc": ("outcomes/pbc.csv", "time", "status", 2, 2000, "id"),
    "van Geloven": ("studies/breast-geloven-{}.csv.gz", "time", "status_num", 1, 5, "id status"),
}
CHANGING = [("crossing (synthetic)", 0.5), ("crossing (synthetic)", 1.5), ("pbc", 365), ("pbc", 2000)]
CHANGING += [("support2", 30), ("support2", 180)]


def synthetic_causes(n_rows, rng, horizon=10):
    """`age` acts only through the competing cause. The last column is the true risk."""
    X = pd.DataFrame(rng.normal(size=(n_rows, 6))).add_prefix("x").assign(age=rng.uniform(40, 90, n_rows))
    own, other = 0.06 * np.exp(0.7 * X["x0"]), 0.05 * np.exp((X["age"] - 65) / 10)
    waits = rng.exponential(1 / np.array([own, other, np.full(n_rows, 0.04)]))
    y = pd.DataFrame({"time": waits.min(axis=0), "event": (waits.argmin(axis=0) + 1) % 3})
    return X, y, own / (own + other) * -np.expm1(-(own + other) * horizon)


def competing_split(name, seed):
    """With the event as cause 1, and the horizon."""
    if name not in COMPETING:
        rng = np.random.default_rng(seed)
        return synthetic_causes(2000, rng), synthetic_causes(5000, rng), 10
    file, time, column, event, horizon, left_out = COMPETING[name]
    parts = [pd.read_csv(common.data_folder() / file.format(each)) for each in ("development", "validation")]
    if "{}" not in file:
        parts = train_test_split(parts[0], test_size=0.3, random_state=seed, stratify=parts[0][column])
    sides = [
        (
            part.drop(columns=[time, column, *left_out.split()]),
            pd.DataFrame({"time": part[time], "event": (part[column] > 0) * (2 - (part[column] == event))}),
            None,
        )
        for part in parts
    ]
    return *sides, horizon


def cause_specific(seen, y, unseen, horizon):
    times, steps = np.unique(y["time"][y["time"] <= horizon]), []
    for cause in (1, 2):
        cox = CoxPHSurvivalAnalysis(1.0).fit(seen, Surv.from_arrays(y["event"] == cause, y["time"]))
        steps.append(
            np.outer(np.exp(cox.predict(unseen)), np.diff(cox.cum_baseline_hazard_(times), prepend=0))
        )
    whole = sum(steps) + 1e-300
    return (np.exp(whole - whole.cumsum(axis=1)) * -np.expm1(-whole) * steps[0] / whole).sum(axis=1)


def boosted(seen, y, unseen, horizon):
    """The columns are cut into 250 bins once, as it would otherwise do in each of its rounds."""
    cuts = np.quantile(seen, np.linspace(0, 1, 250), axis=0).T
    seen, unseen = (
        np.column_stack(list(map(np.searchsorted, cuts, each.T))) * 1.0 for each in (seen, unseen)
    )
    model = SurvivalBoost(show_progressbar=False, random_state=0).fit(
        seen, y.rename(columns={"time": "duration"})
    )
    return model.predict_cumulative_incidence(unseen, np.array([horizon], float))[:, 1, 0]


def observed(y, horizon):
    """By Aalen and Johansen."""
    if not (y["event"] == 1).any():
        return 0.0
    if y["event"].max() == 1:
        times, free = kaplan_meier_estimator(y["event"] == 1, y["time"])
        return 1 - np.append(1, free)[times.searchsorted(horizon, "right")]
    times, incidences = cumulative_incidence_competing_risks(y["event"].to_numpy(int), y["time"].to_numpy())
    return incidences[1][times <= horizon][-1]


def judged(y, risks, horizon):
    """By hazardous's metrics, with the censoring of the test rows."""
    y, times = y.rename(columns={"time": "duration"}).astype({"event": int}), np.array([horizon], float)
    return {
        "Brier score": brier_score_incidence(y, y, risks[:, None], times, event_of_interest=1)[0],
        "C": concordance_index_incidence(y, risks[:, None], y, time_grid=times, taus=times)[0],
    }


def of_competing(name, seed):
    warnings.simplefilter("ignore")
    (X, y, _), (new, outcomes, truth), horizon = competing_split(name, seed)
    model, (seen, unseen, _) = ParetoSurvival(horizon=horizon).fit(X, y), encode(X, new)
    censoring = ParetoSurvival(horizon=horizon).fit(X, y.assign(event=y["event"] == 1))
    model.model_.profile = censoring.model_.profile = None
    methods = {
        "featurefront": model.predict_risk(new),
        "featurefront, other causes censored": censoring.predict_risk(new),
        "Cause-specific Cox": cause_specific(seen, y, unseen, horizon),
        "SurvivalBoost": boosted(seen, y, unseen, horizon),
    }
    thirds = pd.qcut(new["age"], 3, labels=False).to_numpy()
    wanted = [
        observed(outcomes[thirds == each], horizon) if truth is None else truth[thirds == each].mean()
        for each in range(3)
    ]
    return [
        {"table": name, "method": method, **judged(outcomes, risks, horizon)}
        | {f"third {each}": risks[thirds == each].mean() - wanted[each] for each in range(3)}
        for method, risks in methods.items()
    ]


def crossing(n_rows, rng):
    """The arms' cumulative hazards are the root and the square of the time."""
    X = pd.DataFrame(rng.normal(size=(n_rows, 5))).add_prefix("x").assign(arm=rng.integers(2, size=n_rows))
    time = (rng.exponential(size=n_rows) / np.exp(X["x0"] / 2)) ** np.where(X["arm"], 2, 0.5)
    end = rng.uniform(0, 5, n_rows)
    return tables.Table(X, pd.DataFrame({"time": np.minimum(time, end), "event": time <= end}))


def of_changing(name, horizon, seed):
    warnings.simplefilter("ignore")
    rng, found = np.random.default_rng(seed), {}
    train, test = (
        (crossing(2000, rng), crossing(3000, rng)) if "crossing" in name else tables.split(name, seed)
    )
    model = ParetoSurvival(horizon=horizon).fit(train.X, train.y)
    with mock.patch("featurefront.learners.additive.learner.with_scope", lambda _, target: target):
        plain = ParetoSurvival(horizon=horizon).fit(train.X, train.y)
    for title, each in {"all of follow-up": plain, "default": model}.items():
        each.model_.profile = None
        risks = each.predict_risk(test.X)
        thirds = pd.qcut(pd.Series(risks).rank(method="first"), 3, labels=False).to_numpy()
        found[f"Brier score, {title}"] = judged(test.y, risks, horizon)["Brier score"]
        for third in range(3):
            found[f"{title}: {third}"] = risks[thirds == third].mean() - observed(
                test.y[thirds == third], horizon
            )
    return {"table": f"{name}, by {horizon:g}", **found}


def with_worst_third(means, pattern, title):
    thirds = means.filter(regex=pattern)
    return means.drop(columns=thirds.columns).assign(**{title: thirds.abs().max(axis=1)})


def main():
    names = ["synthetic", *COMPETING]
    tasks = [(name, seed) for name in names for seed in range(1 if "Geloven" in name else N_SPLITS)]
    rows = pd.DataFrame(
        [row for each in Parallel(-1)(delayed(of_competing)(*task) for task in tasks) for row in each]
    )
    means = with_worst_third(
        rows.groupby(["table", "method"], sort=False).mean(), "^third", "Worst third of age"
    )
    common.print_frame(
        "Competing events. The last column is how far the mean risk in a third of age lies from the truth, "
        "or from Aalen and Johansen's, averaged over the splits:",
        means.reset_index("method"),
    )
    tasks = [(*case, seed) for case in CHANGING for seed in range(N_SPLITS)]
    means = (
        pd.DataFrame(Parallel(-1)(delayed(of_changing)(*task) for task in tasks))
        .groupby("table", sort=False)
        .mean()
    )
    for title in ("all of follow-up", "default"):
        means = with_worst_third(means, f"^{title}:", f"Worst third, {title}")
    common.print_frame(
        "Changing effects. The thirds are of the predicted risk, against Kaplan and Meier's:", means
    )


if __name__ == "__main__":
    main()
