"""The performance in each held-out group."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.meta_analysis import combine_effects

from featurefront import ParetoClassifier, assess
from featurefront.metrics.intervals import spread_of

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def hospitals():
    rng = np.random.default_rng(0)
    X, site = (
        pd.DataFrame(rng.normal(size=(1812, 2)), columns=["a", "b"]),
        np.repeat(list("uvwxyzt"), 300)[:1812],
    )
    return X, (2 * X["a"] * (site != "w") + rng.logistic(size=len(X)) > 0).astype(int), site


def test_each_large_group_is_judged_alone_under_its_name():
    X, y, site = hospitals()
    weights = (site != "u").astype(float)  # so that the groups are numbered anew
    estimate = assess(ParetoClassifier(), X, y, site, sample_weight=weights)
    groups, held_out = estimate.evidence["by_group"]["groups"], estimate.predictions
    assert sorted(groups) == list("vwxyz")
    for name, own in groups.items():
        rows = held_out[site[held_out["row"]] == name]
        assert own["metrics"]["auc"]["value"] == pytest.approx(
            roc_auc_score(y[rows["row"]], rows["probability_1"])
        )
    assert estimate.evidence["by_group"]["spread"]["auc"]["low"] < 0.6
    assert "by_group" not in assess(ParetoClassifier(), X, y, np.arange(len(X)) // 35).evidence


def test_the_spread_is_dersimonian_and_lairds():
    values, errors = np.array([0.7, 1.0, 1.4, 0.9, 1.2]), np.array([0.05, 0.1, 0.2, 0.1, 0.15])
    groups = [
        {"value": each, "low": each - 2 * se, "high": each + 2 * se}
        for each, se in zip(values, errors, strict=True)
    ]
    spread, peer = (
        spread_of("calibration_slope", groups),
        combine_effects(values, errors**2, method_re="chi2"),
    )
    assert spread["value"] == pytest.approx(peer.mean_effect_re)
    assert spread["high"] - spread["value"] == pytest.approx(
        2.776 * (peer.tau2 + peer.var_eff_w_re) ** 0.5, 1e-3
    )


def test_the_terminal_and_the_page_show_them(run, tmp_path):
    X, y, site = hospitals()
    X.assign(y=y, site=np.char.add("site ", site)).to_csv(file := tmp_path / "table.csv", index=False)
    ending = run("fit", file, "--target=y", "--group=site", "--out", tmp_path / "run", report=True)
    for text in (ending.out, (tmp_path / "run/report.html").read_text()):
        assert "site w" in text
        assert "6 groups are large enough" in text
