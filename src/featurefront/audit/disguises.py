"""Values that are probably not what they seem: gaps written as values, and numbers held as text."""

import shlex
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.audit.profiles import NUMBER, Levels, Profile
from featurefront.audit.spikes import FEWEST_MEASUREMENTS, far_spikes, may_have_spikes
from featurefront.findings.notices import notify
from featurefront.messages import counted, listed

MOST_NOTICES = 3

HIGH_CODES = frozenset([9, 99, 99.9, 99.99, 999, 999.9, 9999, 9999.9, 99_999, 999_999, 9_999_999])
LOW_CODES = frozenset([-1, -999.25, *(-code for code in HIGH_CODES)])
GAP_WORDS = (
    {"", "?", "-", "--", ".", "na", "n/a", "n.a.", "nan", "null", "#n/a", "unknown", "unk", "missing"}
    | {"not known", "not recorded", "not available", "not reported", "not stated"}
    | {"no data", "no answer", "don't know", "refused"}
)

Found = dict[str | float, dict[str, int]]  # value -> column -> count


def report_disguised_gaps(profile: Profile) -> None:
    found: Found = defaultdict(dict)
    ranges = list(profile.ranges())
    ends = np.reshape([each[2:] for each in ranges], (-1, 2)).T
    doubts = may_have_spikes(profile.numbers, *ends).tolist()
    for (name, numbers, low, high), may_be_far in zip(ranges, doubts, strict=True):
        if low < high and (may_be_far or low == 0 or low in LOW_CODES or high in HIGH_CODES):
            for code, count in _codes_for_gaps(numbers, may_be_far):
                found[code][name] = count
    for name, levels in profile.levels.items():
        for place, text in enumerate(levels.names):
            if len(text) < 20 and text.strip().casefold() in GAP_WORDS:
                found[text][name] = int(levels.counts[place])
    values = sorted(found, key=lambda value: -sum(found[value].values()))
    for value in values[:MOST_NOTICES]:
        _report_value(value, found[value])
    if rest := values[MOST_NOTICES:]:
        names = dict.fromkeys(name for value in rest for name in found[value])
        notify(f"The values {listed(rest)} may be disguised gaps too, in {listed(names)}. See --missing.")


def report_target_gaps(name: str, y: NDArray[Any], has_classes: bool) -> None:
    """Zeros are not doubted, since many an outcome is mostly nothing."""
    found: dict[Any, int] = {}
    if y.dtype.kind in "iuf":
        found = {code: count for code, count in _codes_for_gaps(y.astype(float), True) if code}
    elif y.dtype.kind in "OU":
        found = {
            each: n for each, n in Counter(y.tolist()).items() if str(each).strip().casefold() in GAP_WORDS
        }
    n_classes = len(set(y.tolist())) - len(found) if found and has_classes else None
    if found and (n_classes is None or n_classes > 1):
        flags = " ".join(f"--missing {shlex.quote(f'{name}={code}')}" for code in found)
        classes = f" in {n_classes:,} classes" if n_classes else ""
        notify(
            f"In the target {name!r}, {' and '.join(map(repr, found))} may stand for a gap. If so, give "
            f"{flags} (in Python, leave those rows out), which leaves "
            f"{counted(len(y) - sum(found.values()), 'row')}{classes}."
        )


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


def _report_value(value: str | float, counts: dict[str, int]) -> None:
    first = next(iter(counts))
    notify(
        f"{value!r} may be a disguised gap in {counted(sum(counts.values()), 'cell')} of {listed(counts)}. "
        f"If so, declare it for each column, as in --missing {shlex.quote(f'{first}={value}')} "
        f"(in Python, read_table's missing={ {first: [value]} }, or replace it with NaN)."
    )


def report_numbers_as_text(profile: Profile) -> None:
    names = [name for name, levels in profile.levels.items() if _is_numbers_as_text(levels)]
    for name in names[:MOST_NOTICES]:
        notify(f"Column {name!r} holds {_numbers_and_remedy(profile.levels[name].names)}")
    if rest := names[MOST_NOTICES:]:
        notify(f"{counted(len(rest), 'more column')} of mostly numbers, used as categories: {listed(rest)}.")


def _numbers_and_remedy(texts: list[str]) -> str:
    words = [text for text in texts if not NUMBER.fullmatch(text)]
    used = "so it is used as categories. To use it as numbers,"
    if words and all(word.lstrip()[:1] in "<>≤≥" for word in words):
        return f"numbers and limits such as {listed(words, most=3)}, {used} give read_table at_limits=True."
    if len(words) * 2 > len(texts):
        return f"quantities such as {listed(words, most=3)}, {used} remove the units and signs."
    convert = "convert it with pandas.to_numeric(column, errors='coerce')"
    if not words:
        return f"numbers as text, {used} {convert}."
    return (
        f"mostly numbers, but also {listed(words, most=5)}, {used} correct those cells, or {convert}, "
        "which makes them gaps."
    )


def _is_numbers_as_text(levels: Levels) -> bool:
    """A few doses, such as "10 mg" and "20 mg", are meant as levels."""
    if levels.is_declared:
        return False
    is_varied = (
        len(levels.names) > FEWEST_MEASUREMENTS
        or sum(1 for text in levels.names if NUMBER.fullmatch(text)) > 2
    )
    return is_varied and levels.are_measurements()
