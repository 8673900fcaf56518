"""Tests of each algorithm against the baseline."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

Sample = NDArray[np.float64]
LEVEL = 0.05
_DECIMALS = 11  # beyond these, a difference is rounding noise


def compare(samples: pd.DataFrame, baseline: str, sign: int) -> list[dict[str, object]]:
    """A row for each column of `samples`, whose rows are seeds. `sign` is 1 where higher is better."""
    values = samples.to_numpy(float).round(_DECIMALS)
    merits = dict(zip(samples.columns, sign * values.T, strict=True))
    means = values.mean(axis=0).round(_DECIMALS)
    ranks = stats.rankdata(-sign * values, axis=1).mean(axis=0)
    tests = _tests(merits, baseline) if baseline in merits and len(values) > 1 else {}
    return [
        {
            "algorithm": label,
            "n_seeds": len(values),
            "mean": mean,
            "sd": column.std(ddof=1).round(_DECIMALS) if len(column) > 1 else np.nan,
            "best": bool(sign * mean == (sign * means).max()),
            "mean_rank": rank,
            **tests.get(label, _UNTESTED),
        }
        for label, column, mean, rank in zip(samples.columns, values.T, means, ranks, strict=True)
    ]


_UNTESTED: dict[str, object] = {
    "welch_p": np.nan,
    "welch_mark": "",
    "signed_rank_p": np.nan,
    "holm_p": np.nan,
    "holm_mark": "",
}


def _tests(merits: dict[str, Sample], baseline: str) -> dict[str, dict[str, object]]:
    own = merits[baseline]
    rivals = {label: sample for label, sample in merits.items() if label != baseline}
    paired = [signed_rank(own - sample) for sample in rivals.values()]
    adjusted = holm(np.array([p for p, _ in paired]))
    tests: dict[str, dict[str, object]] = {}
    for (label, sample), (paired_p, lead), holm_p in zip(rivals.items(), paired, adjusted, strict=True):
        welch_p = welch(own, sample)
        tests[label] = {
            "welch_p": welch_p,
            "welch_mark": _mark(welch_p, own.mean() - sample.mean()),
            "signed_rank_p": paired_p,
            "holm_p": holm_p,
            "holm_mark": _mark(holm_p, lead),
        }
    return tests


def _mark(p: float, lead: float) -> str:
    return "=" if p >= LEVEL else "+" if lead > 0 else "-"


def welch(first: Sample, second: Sample) -> float:
    """The two-sided p of Welch's t-test. Two constant samples give 1 if they are equal, otherwise 0."""
    if np.ptp(first) == np.ptp(second) == 0:
        return float(first[0] == second[0])
    moments = [part for each in (first, second) for part in (each.mean(), each.std(ddof=1), len(each))]
    return float(stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue)


def signed_rank(differences: Sample) -> tuple[float, float]:
    """The two-sided p of Wilcoxon's test without the zeros, and the sum of the signed ranks.

    The p is exact under ties too, which test errors are full of. SciPy tries every pattern of signs for
    that, and only up to 13 pairs; this counts the patterns.

    >>> signed_rank(np.array([0.0, 1, 1, 2, 3, 4]))
    (0.0625, 15.0)
    """
    differences = differences.round(_DECIMALS - 1)
    differences = differences[differences != 0]
    doubled_ranks = (2 * stats.rankdata(np.abs(differences))).astype(int)
    chances = np.ones(1)  # of each sum of the positive differences' ranks
    for rank in doubled_ranks:
        chances = (np.append(chances, np.zeros(rank)) + np.append(np.zeros(rank), chances)) / 2
    above, below = doubled_ranks[differences > 0].sum(), doubled_ranks[differences < 0].sum()
    return min(1.0, 2 * float(chances[: min(above, below) + 1].sum())), float(above - below) / 2


def holm(p: Sample) -> Sample:
    """
    >>> holm(np.array([0.04, 0.01, 0.03]))
    array([0.06, 0.03, 0.06])
    """
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
