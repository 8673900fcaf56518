"""Special codes: numbers, such as -7 or 998, that say why a value is absent."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from featurefront.arrays import Floats
from featurefront.audit.disguises import doubted_values
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.messages import InputError
from featurefront.tables.codes import as_code

_FEWEST_COLUMNS = 2  # in which a code must be plain to be looked for in all


def special_codes(table: Examined) -> Iterator[Finding]:
    declared, frame = table.subject.codes, table.frame
    for name in declared.keys() - {"*"}:
        if declared[name] and frame[name].dtype.kind not in "iuf":
            raise InputError(f"Codes are for columns of numbers, and {name!r} is not one. Use --missing.")
    numbers = {name: own for name, own, *_ in table.profile.ranges() if frame[name].dtype.kind in "iuf"}
    found: dict[str, set[float]] = {}
    if declared.get("*", True):
        found = {
            name: {value for value, _ in own if _is_plain(value)}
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
            counts[name] = int(np.isin(cells, codes[name]).sum())
    if codes:
        yield Finding("special_codes", tuple(+counts or codes), {"codes": codes, "count": counts.total()})


def _is_plain(value: float) -> bool:
    """A zero, or a round amount that repeats far from the rest, may well be measured."""
    is_round = value > 0 and value % 10 == 0 and float(f"{value:.2g}") == value
    return bool(value) and not is_round and as_code(value) == value


def _apart(codes: set[float], cells: Floats) -> set[float]:
    """Those of the codes that the column holds beyond its other values, with a hole between."""
    is_code = np.isin(cells, list(codes))
    if not is_code.any() or len(others := np.unique(cells[~is_code & ~np.isnan(cells)])) < 2:
        return set()
    held, low, high = np.unique(cells[is_code]), others[0], others[-1]
    hole = max(2 * np.median(np.diff(others)), (high - low) / 2)
    found = set()
    for end, distances in (
        (held[held < low], low - held[held < low]),
        (held[held > high], held[held > high] - high),
    ):
        # A negative one needs no hole among values that are not, since measurements would not stop there.
        if len(end) and (distances.min() >= hole or (end.max() < -1 and low >= 0)):
            found |= set(end.tolist())
    return found
