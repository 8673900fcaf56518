import pandas as pd
import pytest

from featurefront import InputError, ParetoSelector
from featurefront.picking import rules

import samples

OBJECTIVES = ["error", "n_features", "missing"]
RULES = [name for name in rules.RULES if name not in ("fitness", "named", "priced")]


def front(*points):
    table = pd.DataFrame(points, columns=OBJECTIVES).assign(error_se=0.02)
    return table.assign(features=[(f"s{place}",) for place in range(len(table))])


FRONT = front((0.40, 1, 0.0), (0.22, 2, 0.1), (0.21, 5, 0.4), (0.215, 5, 0.2), (0.19, 9, 0.9))


def test_rules_on_a_front_worked_by_hand():
    assert rules.best(FRONT)[0]["features"] == ("s4",)
    assert rules.one_se(FRONT)[0]["features"] == ("s2",)  # the bound is 0.19 + 0.02
    assert rules.knee(FRONT, OBJECTIVES)[0]["features"] == ("s1",)  # 0.03 / 0.21 + (1 / 8 + 1 / 9) / 2


def test_of_equal_sizes_one_se_takes_the_fewer_gaps():
    assert rules.one_se(FRONT.assign(error_se=0.026))[0]["features"] == ("s3",)


@pytest.mark.slow
@pytest.mark.parametrize("n_features", [1, 2])
@pytest.mark.parametrize("rule", RULES)
def test_every_rule_works_on_the_shortest_fronts(rule, n_features):
    X, y = samples.planted(n_features=2)
    selector = ParetoSelector(pick=rule, random_state=0).fit(X.iloc[:, :n_features], y)
    assert len(selector.front_) == n_features
    assert list(selector.get_feature_names_out()) == ["f0", "f1"][:n_features]
    assert selector.result_.pick["reason"].endswith(".")


@pytest.fixture(scope="module")
def fitted():
    X, y = samples.planted()
    return ParetoSelector(costs={"f0": 5, "*": 1}, objectives=[*OBJECTIVES, "cost"], random_state=0).fit(X, y)


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("limit", "column", "most"),
    [("max_features", "n_features", 1), ("max_missing", "missing", 0), ("max_cost", "cost", 2)],
)
def test_a_pick_is_within_its_limits(fitted, rule, limit, column, most):
    picked = fitted.choose(rule, **{limit: most}).result_.picked
    assert picked[column] <= most
    if rule == "best":
        assert picked["error"] == fitted.front_.query(f"{column} <= {most}")["error"].min()


def test_limits_that_nothing_meets_are_refused_and_change_nothing(fitted):
    before = fitted.choose("best").result_
    with pytest.raises(InputError, match=r"No subset of the front is within max_cost 0\.5"):
        fitted.choose(max_cost=0.5)
    assert fitted.result_ is before
