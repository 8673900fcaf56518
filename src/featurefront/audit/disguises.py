"""Values that are probably not what they seem: gaps written as values, and numbers held as text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.audit.profiles import NUMBER, Levels, Profile
from featurefront.audit.spikes import FEWEST_MEASUREMENTS, USUAL_CODE, far_spikes, may_have_spikes
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.messages import listed
from featurefront.reading.gaps import DOUBTED_LEVELS
from featurefront.targets.target import Target

MOST_NOTICES = 3
_MOST_LEVELS = 20  # of numbers that lose little as categories

HIGH_CODES = frozenset([9, 99, 99.9, 99.99, 999, 999.9, 9999, 9999.9, 99_999, 999_999, 9_999_999])
LOW_CODES = frozenset([-1, -999.25, *(-code for code in HIGH_CODES)])

Found = dict[str | float, dict[str, int]]  # value -> column -> count


def disguised_gaps(table: Examined) -> Iterator[Finding]:
    profile = table.profile
    found: Found = defaultdict(dict)
    for name, doubted in doubted_values(profile):
        for code, count in doubted if table.subject.codes.get(name, True) else ():
            found[code][name] = count
    for name, levels in profile.levels.items():
        for place, text in enumerate(levels.names):
            if len(text) < 20 and text.strip().casefold() in DOUBTED_LEVELS:
                found[text][name] = int(levels.counts[place])
    values = sorted(found, key=lambda value: -sum(found[value].values()))
    for value in values[:MOST_NOTICES]:
        yield Finding(
            "disguised_gap", tuple(found[value]), {"value": value, "count": sum(found[value].values())}
        )
    if rest := values[MOST_NOTICES:]:
        names = dict.fromkeys(name for value in rest for name in found[value])
        yield Finding("more_disguised_gaps", tuple(names), {"values": rest})


def doubted_values(profile: Profile) -> Iterator[tuple[str, list[tuple[float, int]]]]:
    """For each column of numbers that may have some, the values that may be no measurements, with counts."""
    ranges = list(profile.ranges())
    ends = np.reshape([each[2:] for each in ranges], (-1, 2)).T
    doubts = may_have_spikes(profile.numbers, *ends).tolist()
    for (name, numbers, low, high), may_be_far in zip(ranges, doubts, strict=True):
        if low < high and (may_be_far or low == 0 or low in LOW_CODES or high in HIGH_CODES):
            yield name, _codes_for_gaps(numbers, may_be_far)


def gaps_in_target(table: Examined) -> Iterator[Finding]:
    if table.target:
        yield from gap_codes_in(table.target)


def gap_codes_in(target: Target) -> Iterator[Finding]:
    """Zeros are not doubted, since many an outcome is mostly nothing."""
    y = target.plain_values
    found: dict[Any, int] = {}
    if y.dtype.kind in "iuf":
        found = {code: count for code, count in _codes_for_gaps(y.astype(float), True) if _is_code(code)}
    elif y.dtype.kind in "OU":
        counts = Counter(y.tolist())
        found = {each: n for each, n in counts.items() if str(each).strip().casefold() in DOUBTED_LEVELS}
    n_classes = len(target.classes) - len(found) if target.class_names else None
    if found and (n_classes is None or n_classes > 1):
        facts = {"values": list(found), "rows_left": len(y) - sum(found.values()), "classes_left": n_classes}
        yield Finding("gap_in_target", (target.name,), facts)


def _is_code(value: float) -> bool:
    """Any other value that repeats far from the rest is likelier a cap, or the end of follow-up."""
    return value < 0 or value in HIGH_CODES or bool(USUAL_CODE.fullmatch(str(value)))


def _codes_for_gaps(numbers: NDArray[np.float64], may_be_far: bool) -> list[tuple[float, int]]:
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    far = far_spikes(values, counts) if may_be_far else []
    codes = [(values[place], counts[place]) for place in far]
    if far:
        values, counts = np.delete(values, far), np.delete(counts, far)
    if len(values) > 2 and _is_high_code(values, counts[-1]):
        codes.append((values[-1], counts[-1]))
        values, counts = values[:-1], counts[:-1]
    if len(values) > 2 and (_is_low_code(values, counts[0]) or _is_false_zero(values, counts)):
        codes.append((values[0], counts[0]))
    return [(int(code) if code.is_integer() else float(code), int(count)) for code, count in codes]


def _is_high_code(values: NDArray[np.float64], count: int) -> bool:
    """Whether the greatest value is all nines, and stands far from the others."""
    code, distance = values[-1], values[-1] - values[-2]
    spread = values[-2] - values[int(values[0] in LOW_CODES)]
    if code == 9:
        return count >= 3 and distance >= max(4, spread) and bool((values == values.round()).all())
    return code in HIGH_CODES and distance >= spread * (0.5 if count > 1 else 3)


def _is_low_code(values: NDArray[np.float64], count: int) -> bool:
    code, least = values[0], values[1]
    if code == -1:  # also a step of many scales
        return count >= 3 and least >= 1 and len(values) > 4
    return code in LOW_CODES and (least >= 0 or least - code >= 2 * (values[-1] - least))


def _is_false_zero(values: NDArray[np.float64], counts: NDArray[np.intp]) -> bool:
    """Whether zeros stand apart from the measurements, where counts and amounts run down to them."""
    if values[0] != 0 or len(values) <= FEWEST_MEASUREMENTS or counts[0] > 0.9 * counts.sum():
        return False
    median = values[1 + np.searchsorted(np.cumsum(counts[1:]), counts[1:].sum() / 2)]
    step = np.median(np.diff(values[1 : FEWEST_MEASUREMENTS + 1]))
    hole = 0.5 if counts[0] < 5 else 0.3 if counts[0] < 0.1 * counts.sum() else 0.1  # few zeros prove less
    if values[1] >= 5 * step and values[1] >= median * hole:
        return True
    # A skewed measurement comes closer, but thins out: at the density of its lowest quarter, the hole would
    # hold many values.
    quarter = values[1 + np.searchsorted(np.cumsum(counts[1:]), counts[1:].sum() / 4)]
    is_thinning = counts[1:].sum() / 4 * values[1] >= 8 * (quarter - values[1]) > 0
    is_far = values[1] >= max(10 * np.diff(values[1:]).min(), 0.08 * median)
    is_smooth = counts[1:].max() <= 0.06 * counts[1:].sum()  # unlike codes and round amounts
    return bool(0.1 <= counts[0] / counts.sum() <= 0.6 and is_far and is_thinning and is_smooth)


def numbers_as_text(table: Examined) -> Iterator[Finding]:
    levels = table.profile.levels
    names = [name for name in levels if _is_numbers_as_text(levels[name])]
    varied = [
        name for name in names if len(levels[name].names) > _MOST_LEVELS and name not in table.subject.forced
    ]
    if varied:
        texts = levels[varied[0]].names
        words = [text for text in texts if not NUMBER.fullmatch(text)]
        quoted = {"cells": listed(words, most=3)}
        yield Finding("numbers_as_text", tuple(varied), {"holds": _kind_of_text(words, len(texts))}, quoted)
    if rest := [name for name in names if name not in varied]:
        yield Finding("numbers_as_levels", tuple(rest))


def _kind_of_text(words: list[str], n_levels: int) -> str:
    """`words` are the levels that are not numbers."""
    if not words:
        return "numbers"
    if all(word.lstrip()[:1] in "<>≤≥" for word in words):
        return "limits"
    return "units" if len(words) * 2 > n_levels else "strays"


def _is_numbers_as_text(levels: Levels) -> bool:
    """A few doses, such as "10 mg" and "20 mg", are meant as levels."""
    if levels.is_declared:
        return False
    is_varied = (
        len(levels.names) > FEWEST_MEASUREMENTS
        or sum(1 for text in levels.names if NUMBER.fullmatch(text)) > 2
    )
    return is_varied and levels.are_measurements()
