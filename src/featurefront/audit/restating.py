"""Columns that say the outcome again in other words, and so are no predictors.

A measurement on which the outcome follows a threshold or a curve may be its cause, so it stays, with a
caution. Levels and gaps that match the outcome were written down from it. No cause decides who is censored.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Masks, Rows
from featurefront.audit.leaks import FEWEST_ROWS, ROWS_PER_VALUE, deciding, is_beyond_chance
from featurefront.audit.profiles import Profile
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.tables.frames import numbers_in
from featurefront.targets.survival import Survival

_MOST_CODES, _MOST_BANDS, _FEWEST, _FIRST_ROWS = 12, 20, 5, 200
_MOST_MISTAKES = 0.02  # as a share of those made by always naming the largest class


def restating_columns(table: Examined) -> Iterator[Finding]:
    target, frame = table.target, table.usable
    if target is None or len(frame) < FEWEST_ROWS or not frame.shape[1]:
        return
    if isinstance(target, Survival):
        found: set[str] = set()
        endings = (target.has_ended, target.is_competing) if target.is_competing.any() else ()
        for flags in (target.is_event, *endings):
            events = flags.astype(np.intp)
            found |= {*deciding(table.profile, events, False), *_filled_for_one_class(frame, events)}
        yield from _findings("event", [name for name in frame if name in found])
        if (~target.has_ended).sum() >= _FEWEST:
            times = set(deciding(table.profile, target.times, True))
            times |= {name for name in frame if _shares_the_time(frame[name], target)}
            yield from _findings("time", [name for name in frame if name in times - found])
    elif table.subject.is_named and (target.class_names or len(target.classes) == 2):
        labels = target.labels
        found = {name for name in deciding(table.profile, labels, False) if _are_labels(frame[name], labels)}
        found |= {*_filled_for_one_class(frame, labels), *_parts_of_the_class(table.profile, labels)}
        yield from _findings("outcome", [name for name in frame if name in found])
    elif table.subject.is_named and target.classes.dtype.kind in "iuf":
        y = target.plain_values.astype(float)
        few = frame.columns[frame.iloc[:_FIRST_ROWS].nunique() <= _MOST_BANDS]
        yield from _findings("outcome", [name for name in few if _are_bands(frame[name], y, target.classes)])


def _findings(what: str, names: list[str]) -> Iterator[Finding]:
    if names:
        yield Finding("restates_outcome", tuple(names), {"reason": f"restates the {what}", "what": what})


def _shares_the_time(column: pd.Series, target: Survival) -> bool:
    """The time of another outcome ends with the same last contact in many rows."""
    if column.dtype.kind not in "iuf":
        return False
    values = numbers_in(column)
    share, by_chance = (np.mean(values == times) for times in (target.times, target.times[::-1]))
    return bool(
        share > max(0.2, 4 * by_chance) and len(np.unique(values[values == target.times])) >= _MOST_CODES
    )


def _are_labels(column: pd.Series, labels: Rows) -> bool:
    """Whether a column that decides the class does so by its gaps, or by levels that are no scale."""
    if _restates(column.isna().to_numpy(np.intp), labels):
        return True
    codes, values = pd.factorize(column, sort=column.dtype.kind in "iuf", use_na_sentinel=False)
    if len(values) * ROWS_PER_VALUE > len(labels) or not _restates(codes, labels):
        return False
    if column.dtype.kind not in "iuf" or column.nunique() <= labels.max() + 1:
        return True
    classes = _counts(codes, labels).argmax(axis=1)[~pd.isna(values)]
    is_scale = np.count_nonzero(np.diff(classes)) < len(set(classes))
    return not is_scale and len(values) <= _MOST_CODES


def _counts(codes: Rows, labels: Rows) -> Rows:
    counts = np.zeros((codes.max() + 1, labels.max() + 1), np.intp)
    np.add.at(counts, (codes, labels), 1)
    return counts


def _restates(codes: Rows, labels: Rows) -> bool:
    mistakes = len(labels) - _counts(codes, labels).max(axis=1).sum()
    return bool(mistakes <= _MOST_MISTAKES * (len(labels) - np.bincount(labels).max()))


def _filled_for_one_class(frame: pd.DataFrame, labels: Rows) -> list[str]:
    """Such as a cause of death, even if some of the dead have none. With more classes it may be a trait."""
    if labels.max() != 1 or not is_beyond_chance(labels, frame.shape[1]):
        return []
    is_filled: Masks = frame.notna().to_numpy()
    counts, sizes = np.array([is_filled[labels == each].sum(axis=0) for each in (0, 1)]), np.bincount(labels)
    own, count = counts.argmax(axis=0), counts.max(axis=0)
    is_alone = (counts.min(axis=0) <= 0.01 * np.minimum(count, sizes[1 - own])) & (2 * count >= sizes[own])
    by_chance = (1 - count / len(labels)) ** sizes[1 - own] * frame.shape[1]
    return list(frame.columns[is_alone & (by_chance < 1e-5)])


def _parts_of_the_class(profile: Profile, labels: Rows) -> list[str]:
    """Text that follows from the class and together spells it, as genotype and treatment do a study's arm."""
    n_classes, firsts = labels.max() + 1, np.unique(labels, return_index=True)[1]
    if len(firsts) < max(4, n_classes) or not is_beyond_chance(labels, max(1, len(profile.levels))):
        return []
    levels = profile.levels.items()
    parts = {
        name: each.codes[firsts] for name, each in levels if (each.codes[firsts][labels] == each.codes).all()
    }
    return list(parts) if len(set(zip(*parts.values(), strict=True))) == n_classes else []


def _are_bands(column: pd.Series, y: Floats, distinct: Floats) -> bool:
    """Whether its levels cut the target into ranges that touch. A strong cause leaves holes, or overlaps."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    if not 2 <= len(values) <= min(_MOST_BANDS, len(distinct) / 2):
        return False
    ranges = pd.Series(y).groupby(codes).agg(["min", "max", "size"]).sort_values(["min", "max"])
    lows, highs, sizes = ranges.to_numpy(float).T
    if (lows[1:] <= highs[:-1]).any() or len(y) - sizes.max() < 2 * _FEWEST:
        return False
    steps = np.diff(distinct.astype(float))
    for cut in distinct.searchsorted(highs[:-1]):
        near = np.delete(steps, cut)[max(0, cut - _FEWEST) : cut + _FEWEST]
        if steps[cut] > 8 * near.mean():
            return False
    return True
