"""What is said about each column: by the options, and by the table on which a model was trained."""

import json
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from featurefront.messages import as_list
from featurefront.reading.contents import Column
from featurefront.reading.gaps import DEFAULT_GAPS
from featurefront.reading.names import find_column
from featurefront.reading.numerals import is_number, parse_number
from featurefront.reading.options import ReadOptions, spellings_by_column

MOST_UNDECLARED_LEVELS = 100  # more are identifiers or free text, which should not be stored
_GAPS_KEY = "featurefront_gaps"  # among a frame's attrs


@dataclass(frozen=True)
class Declaration:
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    categorical: bool = False
    codes: tuple[str, ...] = ()  # the names that an earlier table gave to its levels that are numbers
    numeric: bool = False  # in an earlier table
    verbatim: bool = False  # to be copied, not interpreted
    levels: tuple[str, ...] = ()  # of an earlier table, which would pass for gaps or for one another
    at_limits: bool = False  # <5 is 5
    answers: bool = False  # 1,3 is a list of codes
    is_inherited: bool = False

    @property
    def leaves_plain_numbers(self) -> bool:
        return not (self.missing or self.not_missing or self.categorical or self.verbatim or self.answers)

    def with_codes_of(self, column: Column, gaps: Container[str]) -> Self:
        """With the codes that the file declares missing, and those whose labels were read as `gaps`."""
        codes = [*column.missing, *(code for code, label in column.labels.items() if label in gaps)]
        return replace(self, missing=tuple(dict.fromkeys([*self.missing, *codes]))) if codes else self

    def to_json(self, values: pd.Series) -> dict[str, Any]:
        """What another file needs in order to be read as these values were."""
        said: dict[str, Any] = {"missing": list(self.missing), "not_missing": list(self.not_missing)}
        if values.dtype.kind == "O":
            names = [
                str(level).removesuffix(".0") if isinstance(level, float) else str(level)
                for level in values.dropna().unique()
            ]
            is_declared = isinstance(values.dtype, pd.CategoricalDtype)
            said["categorical"] = is_declared or len(names) <= MOST_UNDECLARED_LEVELS
            said["codes"] = sorted(filter(is_number, names)) if said["categorical"] else []
            said["levels"] = self._fragile(names) if is_declared else []
        said["numeric"] = values.dtype.kind in "iuf"
        said |= {"at_limits": self.at_limits and said["numeric"], "answers": self.answers}
        return {key: value for key, value in said.items() if value}

    def _fragile(self, levels: list[str]) -> list[str]:
        folded = {level: " ".join(level.casefold().split()).removesuffix(".") for level in levels}
        uses, gaps = Counter(folded.values()), DEFAULT_GAPS - {word.casefold() for word in self.not_missing}
        return sorted(level for level in levels if level.casefold() in gaps or uses[folded[level]] > 1)


def declare(names: Sequence[str], options: ReadOptions) -> dict[str, Declaration]:
    missing = spellings_by_column(options.missing, names)
    not_missing = spellings_by_column(options.not_missing, names)
    categorical = {find_column(names, reference) for reference in as_list(options.categorical)}
    declarations = {}
    for name in names:
        earlier = (options.inherited or {}).get(name, {})
        declarations[name] = Declaration(
            missing=(*earlier.get("missing", ()), *missing[name]),
            not_missing=(*earlier.get("not_missing", ()), *not_missing[name]),
            categorical=name in categorical or earlier.get("categorical", False),
            codes=tuple(earlier.get("codes", ())),
            numeric=earlier.get("numeric", False),
            verbatim=earlier.get("verbatim", False),
            levels=tuple(earlier.get("levels", ())),
            at_limits=earlier.get("at_limits", False) if options.at_limits is None else options.at_limits,
            answers=earlier.get("answers", False),
            is_inherited=bool(earlier),
        )
    return declarations


def carrying_gaps(frame: pd.DataFrame, declared: Mapping[str, Declaration]) -> pd.DataFrame:
    """For `gaps_carried_by`. They are one text, since pandas copies `attrs` at each step."""
    gaps = {
        name: {"missing": own.missing, "not_missing": own.not_missing}
        for name, own in declared.items()
        if own.missing or own.not_missing
    }
    if gaps:
        frame.attrs[_GAPS_KEY] = json.dumps(gaps)
    return frame


def gaps_carried_by(X: Any) -> dict[str, dict[str, list[str]]]:
    """What `read_table` was told of each column, unless the column has since been filled with such a code."""
    if not isinstance(X, pd.DataFrame) or _GAPS_KEY not in X.attrs:
        return {}
    return {
        name: own
        for name, own in json.loads(X.attrs[_GAPS_KEY]).items()
        if name in X
        and not X[name].isin([*own["missing"], *map(parse_number, filter(is_number, own["missing"]))]).any()
    }
