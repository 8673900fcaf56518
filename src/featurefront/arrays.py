"""The arrays that every layer passes."""

import sys
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Masks = NDArray[np.bool_]
Rows = NDArray[np.intp]
State = dict[str, NDArray[Any]]  # what a part of a search saves in a checkpoint
Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]  # in a stored record


class Split(NamedTuple):
    train: Rows
    test: Rows


def as_keys(packed: NDArray[np.uint8]) -> NDArray[np.void]:
    """Each row as one value that can be sorted, or turned into bytes by `tolist`."""
    return np.ascontiguousarray(packed).view(np.dtype((np.void, packed.shape[1]))).ravel()


def under(prefix: str, state: State) -> State:
    """The arrays whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): each for name, each in state.items() if name.startswith(prefix)}


def prefixed(prefix: str, state: State) -> State:
    return {prefix + name: each for name, each in state.items()}
