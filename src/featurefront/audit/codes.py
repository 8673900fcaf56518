"""Special codes: numbers, such as -7 or 998, that say why a value is absent."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from featurefront.arrays import Floats
from featurefront.audit.disguises import HIGH_CODES, doubted_values
from featurefront.audit.spikes import FEWEST_MEASUREMENTS, USUAL_CODE
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.messages import InputError
from featurefront.tables.codes import with_codes_as_gaps

_FEWEST_COLUMNS = 2  # in which a code must be plain to be looked for in all
_FEWEST_OF_ANY_VALUE = 10


def special_codes(table: Examined) -> Iterator[Finding]:
    declared, frame = table.subject.codes, table.frame
    for name in declared.keys() - {"*"}:
        if declared[name] and frame[name].dtype.kind not in "iuf":
            raise InputError(f"Codes are for columns of numbers, and {name!r} is not one. Use --missing.")
    numbers = {name: own for name, own, *_ in table.profile.ranges() if frame[name].dtype.kind in "iuf"}
    found: dict[str, set[float]] = {}
    if declared.get("*", True):
        found = {
            name: {_spelt(value, frame[name]) for value, count in own if _is_plain(value, count, len(frame))}
            for name, own in doubted_values(table.profile)
            if name in numbers
        }
    columns = Counter(code for own in found.values() for code in own)
    common = {code for code, count in columns.items() if count >= _FEWEST_COLUMNS}
    codes, counts = {}, Counter[str]()
    for name, cells in numbers.items():
        if not declared.get(name, True):
            continue
        own = {*found.get(name, ()), *declared.get(name, ()), *declared.get("*", ())}
        if common:
            own |= _apart(common - own, cells[~np.isin(cells, list(own))])
        if own:
            codes[name] = sorted(map(float, own))
            counts[name] = int(with_codes_as_gaps(frame[name], own).isna().sum() - np.isnan(cells).sum())
    if codes:
        yield Finding("special_codes", tuple(+counts or codes), {"codes": codes, "count": counts.total()})


def _is_plain(value: float, count: int, n_rows: int) -> bool:
    """A zero or a round amount may well be measured, and so may a few rows of any other far value."""
    if value < 0 or value in HIGH_CODES or USUAL_CODE.fullmatch(f"{value:.7g}"):
        return True
    is_round = value % 10 == 0 and float(f"{value:.2g}") == value
    return not is_round and count >= max(_FEWEST_OF_ANY_VALUE, n_rows / 100)


def _apart(codes: set[float], cells: Floats) -> set[float]:
    """The codes that lie beyond the column's other values, with a hole between. It need hold none."""
    if len(others := np.unique(cells[~np.isin(cells, list(codes)) & ~np.isnan(cells)])) < 2:
        return set()
    low, high = others[0], others[-1]
    hole, found = max(2 * np.median(np.diff(others)), (high - low) / 2), set()
    for end in ({code for code in codes if code < low}, {code for code in codes if code > high}):
        distance = min((max(low - code, code - high) for code in end), default=0)
        # A negative one needs no hole among values that are not, unless it is a step of a short scale.
        is_only_negative = (
            end and max(end) < 0 <= low and (max(end) < -1 or len(others) >= FEWEST_MEASUREMENTS)
        )
        if distance >= hole or is_only_negative:
            found |= end
    return found


def _spelt(value: float, column: pd.Series) -> float:
    """As it was written, before a narrow type rounded it."""
    return float(str(np.float32(value))) if column.dtype == np.float32 else value
