from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from featurefront import GeneticSelector, ParetoSelector, assess
from featurefront.findings.notices import noticing
from featurefront.picking.rules import PickLimits, choose

AWKWARD = ["<img src=x onerror=alert(1)>", "</script><!--", "<b>a</b>", "$x_1$", "%{y}", "a&amp;b"]


@pytest.fixture(scope="session")
def awkward_names():
    return AWKWARD


@pytest.fixture(scope="session")
def table():
    """Synthetic. The first three columns carry the signal; the second, third and last have gaps."""
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    X = pd.DataFrame(rng.normal(size=(120, 6)) + np.outer(y, [1, 1.5, 2, 0, 0, 0]), columns=list("abcdef"))
    X.loc[:11, "b"] = X.loc[6:35, "c"] = X.loc[60:, "f"] = np.nan
    return X, pd.Series(np.array(["no", "yes"])[y], name="ill")


@pytest.fixture(scope="session")
def fit(table):
    def fitted(X=table[0], y=table[1], groups=None, kind=ParetoSelector, **options):
        with noticing(silent=True):
            return kind(random_state=0, **options).fit(X, y, groups)

    return fitted


@pytest.fixture(scope="session")
def selector(fit):
    return fit()


@pytest.fixture(scope="session")
def result(selector, table):
    return selector.complete_result(estimate=assess(selector, *table, cv=2))


@pytest.fixture(scope="session")
def repicked(result):
    return choose(result, "best", PickLimits(max_missing=0))


@pytest.fixture(scope="session")
def off_front(result):
    picked = result.picked | {"features": ("d", "e", "f"), "n_features": 3, "error": 0.55, "missing": 0.6}
    return replace(result, picked=picked, estimate=None)


@pytest.fixture(scope="session")
def genetic(fit):
    return fit(kind=GeneticSelector, population_size=6, max_generations=5).result_


@pytest.fixture(scope="session")
def lone(fit, table):
    """Three columns, no gaps, and a front of one point."""
    return fit(table[0][["a", "d", "e"]], max_features=1).result_


@pytest.fixture(scope="session")
def awkward(fit, table):
    """Markup in every kind of name, and five objectives."""

    def letters(features):
        return len("".join(features))

    X = table[0].set_axis(AWKWARD, axis=1).assign(**{"<hr>": 1, "<br>": table[0]["a"]})
    y = table[1].map({"no": "<i>no</i>", "yes": "$yes$"}).rename("</title><u>t</u>")
    objectives = ["error", "n_features", "missing", "cost", letters]
    fitted = fit(X, y, objectives=objectives, costs={"*": 1, "$x_1$": 9}, exclude=["<br>"], keep=AWKWARD[:1])
    return fitted.complete_result(estimate=assess(fitted, X, y, cv=2))


@pytest.fixture(scope="session")
def vast(result):
    """Made up: 6,000 long names, a front of 1,000 subsets and 21 classes."""
    rng = np.random.default_rng(0)
    names = [f"expression of the transcript with the number {place}" for place in range(6000)]
    sizes = np.sort(np.exp(rng.uniform(0, 5, 1000)).astype(int))
    front = pd.DataFrame(
        {
            "features": [tuple(names[place] for place in rng.choice(6000, size, False)) for size in sizes],
            **{"error": rng.random(1000), "n_features": sizes, "missing": rng.random(1000)},
            **{"complete_rows": 60, "error_se": 0.01, "n_equivalent": 0},
        }
    )
    patterns = [{"columns": names[start:40:3], "rows": 2} for start in range(15)]
    classes = {
        "classes": names[:21],
        "confusion": np.eye(21, dtype=int).tolist(),
        "recall": [None] + [1] * 20,
    }
    return replace(
        result,
        data=result.data | {"features": 6000, "classes": 21},
        feature_names=names,
        front=front,
        picked=front.to_dict("records")[900],
        estimate=result.estimate | classes,
        gaps=result.gaps
        | {
            "counts": rng.integers(50, size=6000).tolist(),
            "pattern_columns": names[:40],
            "patterns": patterns,
        },
        resampling=result.resampling | {"frequency": {names[place]: 1 - place / 50 for place in range(50)}},
    )
