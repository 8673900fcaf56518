"""Write admissions.csv, a synthetic table in which the best model leans on tests that are often not done.

The outcome depends on age and on how ill a patient is. Three routine values measure the latter with some
error. `lactate` and `crp` measure it a little better, and most patients lack one of them.
"""

from pathlib import Path

import numpy as np
import pandas as pd

# name: mean, standard deviation, decimals, correlation with the illness, share of gaps
COLUMNS = {
    "pulse": (88, 14, 0, 0.8, 0.0),
    "breaths": (20, 4, 0, 0.8, 0.01),
    "systolic": (122, 18, 0, -0.7, 0.01),
    "lactate": (3.0, 0.7, 1, 0.95, 0.45),
    "crp": (90, 25, 0, 0.9, 0.35),
    "sodium": (139, 4, 0, 0.0, 0.1),
    "bmi": (27, 4, 1, 0.0, 0.2),
}


def make_admissions(n_rows=1000, seed=0):
    rng = np.random.default_rng(seed)
    age, illness = rng.standard_normal((2, n_rows))
    table = pd.DataFrame({"age": (62 + 11 * age).round()})
    for name, (mean, deviation, decimals, correlation, share) in COLUMNS.items():
        score = correlation * illness + (1 - correlation**2) ** 0.5 * rng.standard_normal(n_rows)
        table[name] = pd.Series(mean + deviation * score).round(decimals).mask(rng.random(n_rows) < share)
    table["transferred"] = np.where(2 * illness + 0.8 * age + rng.logistic(size=n_rows) > 1.5, "yes", "no")
    return table


if __name__ == "__main__":
    text = make_admissions().to_csv(index=False, float_format="%g", lineterminator="\n")
    Path(__file__).with_name("admissions.csv").write_text(text)
