"""A sketch of the training rows, which shows whether many rows are among them, but not whether one is.

Each row, with its outcome, is hashed to a bucket and to a vote. The sketch keeps one bit a bucket: the vote
of its majority. Training rows agree with their buckets' bits about 69 times in 100, and other rows 50 times.
It is Charikar's count sketch, cut down to its signs.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, TypedDict

import numpy as np
import pandas as pd
from msgspec import Meta
from numpy.typing import NDArray

from featurefront.arrays import Floats, Rows
from featurefront.tables.frames import levels_of

Hashes = NDArray[np.uint64]

_ROWS_A_BUCKET, _MOST_BUCKETS = 4, 16_384
_FEWEST_TO_JUDGE = 50  # rows: among fewer, a clear agreement is mostly luck
_MOST_TRIED = 40  # further columns
# The share of rows that equal another: about as many of other people's rows would match one too.
_FEW_REPEATS, _MOST_REPEATS = 0.1, 0.3
_CLEAR = 3.3  # standard errors


class Sketch(TypedDict):
    columns: list[str]
    rows: Annotated[int, Meta(ge=1)]
    bits: Annotated[str, Meta(pattern="^([0-9a-f]{2})+$")]


def sketch_of(
    frame: pd.DataFrame, outcome: NDArray[Any], features: Sequence[str], others: Iterable[str]
) -> Sketch | None:
    """Of the features, and of as many other columns as tell the rows apart. None if they cannot."""
    # A date is left out, since one file may hold it as text and another as a timestamp.
    columns = [name for name in features if frame[name].dtype.kind not in "mM"]
    hashes = _hashes(frame[columns], outcome)
    if _repeats(hashes) > _FEW_REPEATS:
        spare = [name for name in others if name not in features][:_MOST_TRIED]
        spare = [name for name in spare if frame[name].dtype.kind not in "mM"]
        for name in sorted(spare, key=lambda name: -frame[name].nunique()):
            if _repeats(finer := _joined(hashes, frame[name])) < _repeats(hashes):
                columns, hashes = [*columns, name], finer
            if _repeats(hashes) <= _FEW_REPEATS:
                break
    if _repeats(hashes) > _MOST_REPEATS:
        return None
    hashes = np.unique(hashes)
    if not (n_buckets := min(len(hashes) // _ROWS_A_BUCKET, _MOST_BUCKETS) // 8 * 8):
        return None
    buckets, votes = _votes(hashes, n_buckets)
    ties = np.arange(n_buckets) % 2 - 0.5
    bits = np.packbits(np.bincount(buckets, votes, n_buckets) + ties > 0)
    return Sketch(columns=columns, rows=len(hashes), bits=bits.tobytes().hex())


def are_mostly_sketched(sketch: Sketch, frame: pd.DataFrame, outcome: NDArray[Any]) -> bool:
    """Whether the evidence is clear, and more than half of these rows seem to be among the sketch's."""
    if len(frame) < _FEWEST_TO_JUDGE or not set(sketch["columns"]) <= set(frame):
        return False
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(sketch["bits"]), np.uint8))
    buckets, votes = _votes(np.unique(_hashes(frame[sketch["columns"]], outcome)), len(bits))
    agreement = float(np.mean(votes * (2.0 * bits[buckets] - 1)))
    of_training_rows = math.sqrt(2 / math.pi * len(bits) / sketch["rows"])
    return agreement > max(_CLEAR / math.sqrt(len(votes)), of_training_rows / 2)


def _votes(hashes: Hashes, n_buckets: int) -> tuple[Rows, Floats]:
    return (hashes // 2 % n_buckets).astype(np.intp), 2.0 * (hashes % 2) - 1


def _repeats(hashes: Hashes) -> float:
    return float(pd.Series(hashes).duplicated(keep=False).mean())


def _hashes(frame: pd.DataFrame, outcome: NDArray[Any]) -> Hashes:
    hashes = np.zeros(len(frame), np.uint64)
    for _, column in (*pd.DataFrame(outcome).items(), *frame.items()):
        hashes = _joined(hashes, column)
    return hashes


def _joined(hashes: Hashes, column: pd.Series) -> Hashes:
    """A number counts by its value in single precision, whatever its type, so that formats agree."""
    if column.dtype.kind in "iufb":
        cells = _of_numbers(column.to_numpy(float, na_value=np.nan))
    else:
        codes, names = levels_of(column)
        words = pd.Series([*(name.strip().casefold() for name in names), "nan"], dtype=object)
        numbers = pd.to_numeric(words.replace({"true": "1", "false": "0"}), errors="coerce").to_numpy(float)
        is_word = np.isnan(numbers) & (words != "nan")
        cells = np.where(is_word, pd.util.hash_array(words.to_numpy()), _of_numbers(numbers))[codes]
    return pd.util.hash_array(hashes * np.uint64(1_000_003) + cells)


def _of_numbers(numbers: Floats) -> Hashes:
    with np.errstate(over="ignore"):
        singles = np.where(np.isnan(numbers), np.inf, numbers + 0.0).astype(np.float32)
    return pd.util.hash_array(singles.view(np.uint32).astype(np.uint64))
