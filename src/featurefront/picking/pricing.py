"""The default pick: the best performance, after paying for each feature, for cost and for incomplete rows."""

from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from featurefront.messages import counted
from featurefront.metrics.registry import METRICS, in_a_sentence
from featurefront.results.records import Grounds, Subset, figure_of
from featurefront.results.result import Result
from featurefront.settings import as_json

METHOD = "the subset of the front that performed best after a penalty"

# Of a feature, of the whole cost of the best subset, and of all rows being incomplete
_OF_A_RANKING, _OF_R2, _OF_AN_ERROR = (0.0006, 0.01, 0.05), (0.0012, 0.02, 0.05), (0.002, 0.02, 0.08)
_MANY_ROWS, _FEW_ROWS = 500, 200  # between these a feature grows dearer, since its gain is less sure
_IDLE_SHAPES = 6  # each explains by chance about one row's share of what is left
_SHARE_OF_THE_NOISE = 0.5  # of a standard error: about what one idle feature gains by chance
_LITTLE_ROOM, _USUAL_LOSS = 0.05, 0.2
_NOTABLE_SHARE = 0.03  # of incomplete rows


class Prices(NamedTuple):
    """In the units of the `metric`."""

    metric: str
    feature: float
    cost: float  # of one unit of cost
    gaps: float

    def __str__(self) -> str:
        parts = [f"{self.feature:.2g} of {self.metric} a feature"]
        if self.cost:
            parts.append(f"{self.cost:.2g} a unit of cost")
        if self.gaps:
            parts.append(f"{self.gaps:.2g} for all rows being incomplete")
        return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _prices_of(result: Result, among: pd.DataFrame) -> Prices:
    """They shrink with the room that the best subset leaves, so that a near perfect one is not given away."""
    best = lowest_error(result.front)
    if outlook := result.outlook:
        metric, is_r2 = in_a_sentence(METRICS[outlook["metric"]].title), outlook["metric"] == "r2"
        room = _losses(result, best["error"]) + (1e-6 if is_r2 else 2 / result.data["rows"])
        lowest = among["error"].min()  # what limits put out of the reference's reach is noise too
        chance = _IDLE_SHAPES * max(0, lowest - best["error"]) / result.data["rows"]
        least = _losses(result, lowest + chance) - _losses(result, lowest)
        feature, *others = _OF_R2 if is_r2 else _OF_A_RANKING
        rates = feature * _MANY_ROWS / min(max(result.data["rows"], _FEW_ROWS), _MANY_ROWS), *others
        scale = min(1, room / _LITTLE_ROOM)
    else:
        metric, room = result.search_error_name, abs(best["error"]) + best["error_se"]
        is_a_share = not result.scoring.startswith("neg_") and "greater_is_better=False" not in result.scoring
        if result.data["classes"]:  # no mistake in these rows does not prove that there is no room
            room += 2 / result.data["rows"]
        rates, scale = _OF_AN_ERROR, min(1, room / _LITTLE_ROOM) if is_a_share else room / _USUAL_LOSS
        least = _SHARE_OF_THE_NOISE * best["error_se"]
    feature, cost, gaps = (rate * (scale or 1e-9) for rate in rates)
    if (gap_price := result.settings.get("gap_price")) is None:
        gap_price = gaps if {"missing", "incomplete_rows"} & set(result.objectives) else 0
    whole_cost = "cost" in result.front and (figure_of(best, "cost") or result.front["cost"].max())
    cost = max(cost, 3 * least) / whole_cost if whole_cost else 0
    return Prices(metric, max(feature, least), cost, gap_price if result.data["missing_cells"] else 0)


def priced(front: pd.DataFrame, result: Result) -> tuple[Subset, str, Grounds]:
    prices, front = _prices_of(result, front), _without_copies(front, result.copies)
    pick, noun = _cheapest(front, result, prices), "subset" if result.n_splits else "model"
    rivals = {} if result.has_signal is False else _rivals_of(pick, front, result, prices)
    grounds = Grounds(method=f"{METHOD} of {prices}", rivals=as_json(rivals))
    if result.has_signal is False:
        return pick, "No model does clearly better than none, and this is the smallest.", grounds
    if len(result.front) == 1:
        return pick, f"It is the only {noun} of the front.", grounds
    clauses = [_against(pick, title, rival, result) for title, rival in rivals.items()]
    reason = f"It is the best {noun} once each column and each gap is paid for, at a price of {prices}."
    return pick, " ".join([reason, *clauses]), grounds


def _against(pick: Subset, title: str, rival: Subset, result: Result) -> str:
    change = _losses(result, rival["error"]) - _losses(result, pick["error"])
    verb = ("lose" if change >= 0 else "gain") if result.outlook else ("add" if change >= 0 else "save")
    figures = counted(rival["n_features"], "feature")
    if result.data["missing_cells"]:
        figures += f", {incomplete_share(rival, result):.0%} incomplete"
    if "cost" in rival:
        figures += f", cost {figure_of(rival, 'cost'):,.6g}"
    amount = f"{abs(change):.3f}" if abs(change) >= 0.0005 else f"{abs(change):.1g}"
    return f"The {'most accurate' if title == 'best' else title} ({figures}) would {verb} {amount}."


def _without_copies(front: pd.DataFrame, copies: list[list[str]]) -> pd.DataFrame:
    """A copy only doubles a feature's weight in a distance, which can pass for a gain."""
    is_plain = [not any(map(set(features).issuperset, copies)) for features in front["features"]]
    return front[is_plain] if any(is_plain) else front


def _rivals_of(pick: Subset, front: pd.DataFrame, result: Result, prices: Prices) -> dict[str, Subset]:
    """What the pick is weighed against: the best of the lighter subsets, and the best of all."""
    share, rivals = incomplete_share(pick, result), {}
    has_half = incomplete_share(front, result) <= share / 2
    lighter = {
        "next choice for fewer gaps": has_half & (share >= _NOTABLE_SHARE),
        "next choice for less cost": front.get("cost", 0 * front["error"]) < dict(pick).get("cost", 0),
        "next choice for fewer features": front["n_features"] < pick["n_features"],
    }
    if title := next((title for title, is_lighter in lighter.items() if is_lighter.any()), None):
        rivals[title] = _cheapest(front[lighter[title]], result, prices)
    if _losses(result, (best := lowest_error(front))["error"]) < _losses(result, pick["error"]):
        rivals["best"] = best
    return rivals


def _cheapest(front: pd.DataFrame, result: Result, prices: Prices) -> Subset:
    bills = prices.feature * front["n_features"] + prices.gaps * incomplete_share(front, result)
    bills += prices.cost * front.get("cost", 0)
    if result.has_signal is not False:
        bills += _losses(result, front["error"])
    return first_by(front, bills.round(12), "error")


def first_by(front: pd.DataFrame, *keys: Any) -> Subset:
    """The subset that sorts first. A key is the name of a column, or a value for each row."""
    place = np.lexsort([front[key] if isinstance(key, str) else key for key in keys[::-1]])[0]
    return cast(Subset, dict(zip(front, front.to_numpy(object)[place].tolist(), strict=True)))


def lowest_error(front: pd.DataFrame) -> Subset:
    return first_by(front, "error", "n_features", "missing")


def _losses(result: Result, errors: Any) -> Any:
    """The distance from a perfect score, in the metric of the prices."""
    if not (outlook := result.outlook):
        return errors
    return 1 - np.interp(errors, outlook["errors"], outlook["values"])


def incomplete_share(subsets: Any, result: Result) -> Any:
    """Of a front or of one subset. The objective, where there is one, allows for weights."""
    return subsets.get("incomplete_rows", 1 - subsets["complete_rows"] / result.data["rows"])
