"""A column that a model reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Finite, Masks
from featurefront.reading.gaps import GAPS_AMONG_NUMBERS, GapSpellings
from featurefront.reading.numerals import parse_number
from featurefront.tables.codes import Codes, with_codes_as_gaps
from featurefront.tables.frames import as_dates, levels_of, numbers_in
from featurefront.tables.preparation import encode_levels

DeclaredGaps = Mapping[str, Mapping[str, Any]]  # column -> its `missing` and `not_missing`, among other keys
TRUTHS = {"false": 0, "true": 1}


@dataclass(frozen=True)
class Input:
    name: str
    kind: Literal["number", "date", "level"]  # a date counts as its seconds since 1970
    levels: tuple[str, ...] = ()
    gap_share: Finite = 0.0  # of the training rows
    blank: int | str | None = None  # in a column of tick boxes, the value that a blank stands for
    missing: tuple[str, ...] = ()  # the codes and words that were declared to be gaps
    not_missing: tuple[str, ...] = ()  # the usual words for a gap that were declared not to be
    codes: tuple[Finite, ...] = ()  # numbers that are gaps too, but for which a term may have a value
    label: str = ""  # what a reader is shown in the place of its name

    def __post_init__(self) -> None:
        if len(set(self.levels)) < len(self.levels) or (self.levels and self.kind != "level"):
            raise ValueError(f"{self.name!r} repeats a level, or has levels and is a {self.kind}.")
        if self.codes and self.kind != "number":
            raise ValueError(f"{self.name!r} has codes, and is a {self.kind}.")

    @property
    def title(self) -> str:
        return self.label or self.name

    def with_gaps(self, declared: DeclaredGaps) -> Self:
        if (own := declared.get(self.name)) is None:
            return self
        missing, not_missing = (tuple(own.get(key, ())) for key in ("missing", "not_missing"))
        return replace(self, missing=missing, not_missing=not_missing)

    def with_codes(self, codes: Codes) -> Self:
        if self.kind != "number" or self.name not in codes:
            return self
        return replace(self, codes=tuple(sorted(map(float, {*self.codes, *codes[self.name]}))))

    @cached_property
    def _spellings(self) -> GapSpellings:
        # A declared number has a comma only where it was copied from a file with decimal commas.
        return GapSpellings.declared(self.missing, self.not_missing, ",")

    @cached_property
    def gap_words(self) -> list[str]:
        """The text that is a gap, without padding and in lower case. No level of the model is."""
        words = self._spellings.words
        if self.kind != "level":
            words |= GAPS_AMONG_NUMBERS - self._spellings.kept
        for code in filter(np.isinf, self._spellings.numbers):  # as Python and the databases write it
            words |= {str(code), f"{code}inity"}
        return sorted(words - {level.strip().casefold() for level in self.levels})

    @cached_property
    def gap_numbers(self) -> list[float]:
        """The numbers that are a gap; of a date, its seconds.

        >>> Input("sbp", "number", missing=("999", "refused")).gap_numbers
        [999.0]
        """
        if self.kind == "date":
            texts = pd.Series([each for each in self.missing if each[4:5] == "-"], dtype=object)
            dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dropna()
            return sorted(date.timestamp() for date in dates)
        codes = set(filter(np.isfinite, self._spellings.numbers))
        return sorted(codes - set(map(parse_number, self.levels))) if codes else []

    def with_gaps_blank(self, column: pd.Series) -> pd.Series:
        """With NaN for each cell that stands for a gap, as a file's cells are read."""
        column = self._without_words(column)
        if self.codes and column.dtype.kind not in "iufM":  # numbers that are held as text
            column = pd.Series(numbers_in(column), column.index, name=column.name)
        return with_codes_as_gaps(column, self.codes) if self.codes and column.dtype.kind != "M" else column

    def _without_words(self, column: pd.Series) -> pd.Series:
        if column.dtype.kind in "iufM":
            return self._without_declared_numbers(column) if self.missing else column
        rows, names = levels_of(column)
        words, codes = set(self.gap_words), self.gap_numbers if self.kind != "date" else []
        keys = [name.strip().casefold() for name in names]
        is_gap = [key in words or (bool(codes) and parse_number(key) in codes) for key in keys]
        if any(is_gap):
            column = column.astype(object).mask(np.array([*is_gap, True])[rows]).infer_objects()
        if self.kind == "number" and TRUTHS.keys() & set(keys):
            truths = np.array([*(TRUTHS.get(key, np.nan) for key in keys), np.nan])[rows]
            column = column.astype(object).where(np.isnan(truths), truths).infer_objects()
        return (
            self._without_declared_numbers(as_dates(column))
            if self.kind == "date" and self.missing
            else column
        )

    def _without_declared_numbers(self, column: pd.Series) -> pd.Series:
        if column.dtype.kind == "M":
            return column.mask(np.isin(numbers_in(column), self.gap_numbers))
        codes = [*self.gap_numbers, *filter(np.isinf, self._spellings.numbers)]
        precision = np.float32 if column.dtype == np.float32 else np.float64
        return column.mask(np.isin(column.to_numpy(precision, na_value=np.nan), np.array(codes, precision)))

    def read(self, column: pd.Series) -> NDArray[Any]:
        """Numbers, with NaN for a gap or a code. For levels: 0 for a gap, then each level, then any other."""
        if self.kind == "level":
            codes = encode_levels(column, list(self.levels))
            if len(unseen := np.flatnonzero(codes > len(self.levels))):  # only these can stand for a gap
                codes[unseen[self.with_gaps_blank(column.iloc[unseen]).isna()]] = 0
            return codes
        column = self.with_gaps_blank(column)
        return numbers_in(as_dates(column) if self.kind == "date" else column)

    def is_gap(self, cells: NDArray[Any]) -> Masks:
        """Of cells as it reads them. An unticked box is a value."""
        return np.asarray((cells == 0 if self.kind == "level" else np.isnan(cells)) & (self.blank is None))

    def spell(self, number: float) -> str:
        if self.kind == "date":
            return str(np.datetime64(round(number), "s"))[:10]
        return f"{number:.15g}" if abs(number) >= 1e6 else f"{number:.7g}"


def with_gaps_blank(frame: pd.DataFrame, inputs: Sequence[Input]) -> pd.DataFrame:
    for each in inputs:
        if (own := each.with_gaps_blank(column := frame[each.name])) is not column:
            frame = frame.copy(deep=False)
            frame[each.name] = own
    return frame
