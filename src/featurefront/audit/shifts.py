"""A small profile of the training rows, and the ways in which new rows can differ from it."""

import math
from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np
import pandas as pd
from scipy.special import betainc

from featurefront.arrays import Finite
from featurefront.audit.units import is_in_other_unit
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import listed
from featurefront.model.inputs import Input
from featurefront.model.model import Model
from featurefront.tables.blurring import FEWEST_ROWS, round_range
from featurefront.tables.frames import as_dates, is_numeric, level_name, levels_of, numbers_in
from featurefront.tables.preparation import encode_levels

_SHARES = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)
_MOST_LEVELS = 500
_CHANCE = 1e-4  # below it, a count is no accident of sampling
_FEWEST_TO_STOP = 3  # rows: one or two odd ones never stop a batch
_MANY_LEVELS = 5
_LEAST_EXCESS, _LEAST_MOVE = 1 / 3, 0.1  # of the rows that would have had a value; of the scores' spread


class ColumnProfile(TypedDict):
    rows: int
    gaps: int
    commonest: int  # the rows that have the commonest value
    is_date: bool
    quantiles: list[Finite]  # rounded: the least, 5%, the quartiles, 95% and the greatest; none for levels
    levels: dict[str, int]  # the commonest first, and none of very few rows; or a number's only two values
    rare: int  # the rows whose level is not listed


TrainingProfile = dict[str, ColumnProfile]


def profile_of(frame: pd.DataFrame) -> TrainingProfile:
    return {str(name): _column_profile(column) for name, column in frame.items()}


def _column_profile(column: pd.Series) -> ColumnProfile:
    n_gaps = int(column.isna().sum())
    profile = ColumnProfile(
        rows=len(column),
        gaps=n_gaps,
        commonest=0,
        is_date=column.dtype.kind == "M",
        quantiles=[],
        levels={},
        rare=0,
    )
    if n_gaps == len(column):
        return profile
    if is_numeric(column.dtype):
        numbers = np.sort(numbers_in(column))[: len(column) - n_gaps]
        least, most = round_range(numbers)
        inner = numbers[(np.array(_SHARES[1:-1]) * (len(numbers) - 1)).round().astype(int)]
        if len(numbers) < FEWEST_ROWS:  # its quantiles would be its values
            inner = np.interp(_SHARES[1:-1], (0, 1), (least, most))
        profile["quantiles"] = _rounded([least, *inner.clip(least, most).tolist(), most])
        counts = np.diff(np.flatnonzero(np.r_[True, numbers[1:] != numbers[:-1], True])).tolist()
        if len(counts) == 2 and min(counts) >= FEWEST_ROWS and not profile["is_date"]:
            profile["levels"] = {level_name(numbers[0]): counts[0], level_name(numbers[-1]): counts[1]}
        return profile | {"commonest": max(counts)}
    codes, names = levels_of(column)
    counts = np.bincount(codes[codes >= 0])
    shared = np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, (counts >= FEWEST_ROWS).sum())]
    profile["levels"] = {names[place]: int(counts[place]) for place in shared}
    return profile | {"commonest": int(counts.max()), "rare": int(counts.sum() - counts[shared].sum())}


def _rounded(quantiles: list[float]) -> list[float]:
    """To about a hundredth of their spread; the outer ones outwards."""
    spread = (quantiles[-2] / 2 - quantiles[1] / 2) or (quantiles[-1] / 2 - quantiles[0] / 2)
    if not 1e-300 < spread < 1e300:
        return quantiles
    step = 10.0 ** (math.floor(math.log10(spread)) - 1)
    ways: list[Any] = [math.floor, math.floor, round, round, round, math.ceil, math.ceil]
    return [
        float(f"{way(round(each / step, 6)) * step:.15g}") if abs(each) < 1e15 * step else each
        for way, each in zip(ways, quantiles, strict=True)
    ]


def input_of(name: str, profile: ColumnProfile) -> Input:
    """How to read the column, for a model that has no formula to say so."""
    if not profile["quantiles"]:
        return Input(name, "level", tuple(profile["levels"]))
    return Input(name, "date" if profile["is_date"] else "number")


def _exceeds(count: int, n_rows: int, share: float, n_trained: int) -> bool:
    """Whether so many rows are unlikely, even if training's share was a little low."""
    highest = min(1.0, share + 3 * math.sqrt(share * (1 - share) / n_trained) + 1 / n_trained)
    return count > 0 and betainc(count, n_rows - count + 1, highest) < _CHANCE


def report_shifts(profile: TrainingProfile, frame: pd.DataFrame, model: Model | None = None) -> None:
    """Given the model, it stops where more gaps would move the predictions."""
    for name, column in frame.items():
        for finding in _shifts(str(name), profile[name], column, model) if name in profile else ():
            notify(finding)


def _shifts(name: str, trained: ColumnProfile, column: pd.Series, model: Model | None) -> Iterator[Finding]:
    present, n_trained = column.dropna(), trained["rows"] - trained["gaps"]
    count, share = len(column) - len(present), trained["gaps"] / trained["rows"]
    is_far_more = count >= len(column) * min(max(2 * share, share + 0.05), share + 0.25, (1 + share) / 2)
    if is_far_more and _exceeds(count, len(column), share, trained["rows"]):
        is_moved = model and _moves_predictions(model, name, column, share)
        facts = {"count": count, "rows": len(column), "share": share}
        yield Finding("not_collected" if is_moved else "more_gaps", (name,), facts)
    if not n_trained or not len(present):
        return
    of_values = _of_numbers if trained["quantiles"] else _of_levels
    if finding := _of_type(name, trained, column) or of_values(name, trained, present):
        yield finding
    elif (
        len(present) >= 10
        and _exceeds(len(present), len(present), trained["commonest"] / n_trained, n_trained)
        and (present == present.iloc[0]).all()
    ):
        quoted = {"cell": listed(present.iloc[:1])}
        yield Finding("constant_in_new_rows", (name,), {"rows": len(present)}, quoted)


def _moves_predictions(model: Model, name: str, column: pd.Series, share: float) -> bool:
    """Whether the effect of absence, in the rows beyond training's `share` of gaps, is notable."""
    excess = column.isna().mean() - share
    if excess < _LEAST_EXCESS * (1 - share) or not (term := model.main_effects.get(name)):
        return False
    cells = {name: term.input.read(column[column.isna()])}
    of_pairs = sum(np.array(each.gap) for each in model.pairs if name in each.features)
    effect = term.adds(cells).mean(axis=1) + of_pairs - model.uncollected(name)
    return bool(
        excess * math.hypot(*effect) > _LEAST_MOVE * math.hypot(*(each.spread for each in model.terms))
    )


def _of_type(name: str, trained: ColumnProfile, column: pd.Series) -> Finding | None:
    if trained["is_date"] or column.dtype.kind != "M":
        return None
    facts = {"count": column.count(), "rows": len(column), "holds": "timestamps", "held": "none"}
    return Finding("other_type", (name,), facts)


def _of_levels(name: str, trained: ColumnProfile, present: pd.Series) -> Finding | None:
    """Where training had levels of one row, Good and Turing expect new ones as often."""
    n_trained = trained["rows"] - trained["gaps"]
    is_unseen = encode_levels(present, list(trained["levels"])) > len(trained["levels"])
    count, expected = int(is_unseen.sum()), trained["rare"] / n_trained
    if count <= len(present) * min(0.9, 2 * expected + 3 / n_trained) or (
        expected and not _exceeds(count, len(present), expected, n_trained)
    ):
        return None
    unseen, n_levels = levels_of(present[is_unseen])[1], len(trained["levels"])
    # A few new sites among many are rightly given the average effect. Renamed levels are not.
    are_additions = n_levels >= _MANY_LEVELS and 3 * len(unseen) <= max(3, n_levels)
    are_additions |= len(unseen) == 1 and not any(
        _is_short_for(unseen[0], each) for each in trained["levels"]
    )
    are_renamed = count >= max(_FEWEST_TO_STOP, 0.9 * len(present)) and expected < 0.2 and not are_additions
    quoted = {"cells": listed(unseen, 3), "trained": listed(trained["levels"], 3)}
    facts = {"count": count, "rows": len(present)}
    return Finding("other_levels" if are_renamed else "unseen_levels", (name,), facts, quoted)


def _is_short_for(one: object, other: object) -> bool:
    """Either way round, as "F" is for "female". Site 1 is not short for site 12."""
    short, long = sorted((str(one).casefold(), str(other).casefold()), key=len)
    return long.startswith(short) and not long[len(short) :].isdigit()


def _of_numbers(name: str, trained: ColumnProfile, present: pd.Series) -> Finding | None:
    numbers = numbers_in(as_dates(present) if trained["is_date"] else present)
    n_trained = trained["rows"] - trained["gaps"]
    least, low, *_, high, most = trained["quantiles"]
    quoted = {"median": f"{np.median(numbers):.4g}", "trained": f"{least:g} to {most:g}"}
    if not trained["is_date"] and is_in_other_unit(numbers, trained["quantiles"]):
        return Finding("other_unit", (name,), {"rows": len(present)}, quoted)
    reach = 3 * (most - least) if trained["commonest"] < 0.9 * n_trained else np.inf
    # A few far out; many outside the range; or, as after a smaller unit, most outside its middle.
    for start, end, usual, unusual in (
        (least - reach, most + reach, 0, 3 / n_trained),
        (least, most, 2 / n_trained, 0.2),
        (low, high, 0.1, 0.7),
    ):
        count = int(((numbers < start) | (numbers > end)).sum())
        if count > unusual * len(numbers) and (
            not usual or _exceeds(count, len(numbers), min(1, usual), n_trained)
        ):
            facts = {"count": count, "rows": len(present)}
            return Finding("out_of_range", (name,), facts, {} if trained["is_date"] else quoted)
    return None
