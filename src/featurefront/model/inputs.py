"""A column that a model reads."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Finite
from featurefront.tables.frames import as_dates, numbers_in
from featurefront.tables.preparation import encode_levels


@dataclass(frozen=True)
class Input:
    name: str
    kind: Literal["number", "date", "level"]  # a date counts as its seconds since 1970
    levels: tuple[str, ...] = ()
    gap_share: Finite = 0.0  # of the training rows
    blank: int | str | None = None  # in a column of tick boxes, the value that a blank stands for

    def __post_init__(self) -> None:
        if len(set(self.levels)) < len(self.levels) or (self.levels and self.kind != "level"):
            raise ValueError(f"{self.name!r} repeats a level, or has levels and is a {self.kind}.")

    def read(self, column: pd.Series) -> NDArray[Any]:
        """Numbers, with NaN for a gap. For levels, codes: 0 for a gap, then each level, then any other."""
        if self.kind == "level":
            return encode_levels(column, list(self.levels))
        return numbers_in(as_dates(column) if self.kind == "date" else column)

    def spell(self, number: float) -> str:
        return str(np.datetime64(round(number), "s"))[:10] if self.kind == "date" else f"{number:.6g}"
