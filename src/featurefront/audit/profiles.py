"""A table's columns, in the forms in which they are screened."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.tables.frames import level_name, levels_of

SAMPLE_LEVELS = 300

NUMBER = re.compile(r"\s*[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?\s*")
_QUANTITY = re.compile(r"[<>≤≥=~$€£ +-]*[.,]?\d[\d.,]*(?: ?%| [^\d\s]{1,8}|[kmc]?[gml])?\s*")


@dataclass(frozen=True)
class Levels:
    """A column that is not measured on a scale."""

    codes: NDArray[np.intp]  # -1 for a gap
    names: list[str]
    counts: NDArray[np.intp]
    is_declared: bool  # as categorical

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        if isinstance(column.dtype, pd.StringDtype):  # sorting the names of identifiers is slow
            codes, values = pd.factorize(column)
            names = [level_name(value) for value in values.tolist()]
        else:
            codes, names = levels_of(column)
        counts = np.bincount(codes[codes >= 0], minlength=len(names))
        return cls(codes, names, counts, isinstance(column.dtype, pd.CategoricalDtype))

    def sample(self) -> dict[str, int]:
        """Some levels, evenly spread, with their counts."""
        step = max(1, len(self.names) // SAMPLE_LEVELS)
        return dict(zip(self.names[::step], self.counts[::step].tolist(), strict=True))

    def are_measurements(self) -> bool:
        """Whether the text is mostly quantities, such as "3.1", "<0.01" or "70 kg", rather than codes."""
        sample = self.sample()
        quantities = [text for text in sample if NUMBER.fullmatch(text) or _QUANTITY.fullmatch(text)]
        share = sum(sample[text] for text in quantities) / max(1, sum(sample.values()))
        are_long_codes = all(text.isdecimal() and len(text) >= 8 for text in quantities)
        has_few_words = len(sample) - len(quantities) <= 3 < len(quantities)
        return not are_long_codes and (share >= 0.9 or (share >= 0.5 and has_few_words))


@dataclass(frozen=True)
class Profile:
    numeric: list[str]
    numbers: NDArray[np.float64]  # of shape (numeric columns, rows), with NaN for a gap
    levels: dict[str, Levels]
    clocks: list[str]  # dates and durations

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        kinds = ["M" if isinstance(dtype, pd.PeriodDtype) else dtype.kind for dtype in frame.dtypes]
        named = list(zip(frame.columns, kinds, strict=True))
        numeric = [name for name, kind in named if kind in "iuf"]
        numbers = np.ascontiguousarray(frame[numeric].to_numpy(np.float64, na_value=np.nan).T)
        levels = {name: Levels.of(frame[name]) for name, kind in named if kind not in "iufmM"}
        return cls(numeric, numbers, levels, [name for name, kind in named if kind in "mM"])

    def without(self, names: Collection[str]) -> Self:
        dropped = set(names)
        places = [place for place, name in enumerate(self.numeric) if name not in dropped]
        return type(self)(
            [self.numeric[place] for place in places],
            self.numbers if len(places) == len(self.numeric) else self.numbers[places],
            {name: levels for name, levels in self.levels.items() if name not in dropped},
            [name for name in self.clocks if name not in dropped],
        )

    def ranges(self) -> Iterator[tuple[str, NDArray[np.float64], float, float]]:
        """Each numeric column's name, values, least and greatest value (NaN if it is empty)."""
        low = np.fmin.reduce(self.numbers, axis=1, initial=np.nan).tolist()
        high = np.fmax.reduce(self.numbers, axis=1, initial=np.nan).tolist()
        return zip(self.numeric, self.numbers, low, high, strict=True)
