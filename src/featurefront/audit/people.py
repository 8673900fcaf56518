"""A column that tells to whom each row belongs, where a person has several."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Rows
from featurefront.audit.identifiers import (
    END_COLUMNS,
    FEWEST_ROWS,
    IDENTIFIER,
    PERSON,
    PERSONS_LABEL,
    are_codes,
)
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.tables.dates import DATE
from featurefront.tables.frames import words_of
from featurefront.tables.likeness import largest_usual, likeness, ranked_columns

REASON = "repeated identifier"

_FEWEST_IF_SURE, _FEWEST_IF_NAMED = 5, 10  # people
_FEW_ROWS, _MOST_ROWS = 10, 50  # of each, on average
_NEAR_UNIQUE, _SAMPLE = 0.98, 300
_ALIKE, _VERY_ALIKE = 0.3, 0.85  # correlations within a person
_LAST_PART = re.compile(r"[-_./ ][^-_./ ]+$")


def people(table: Examined) -> Iterator[Finding]:
    """An excluded column counts if its rows share their outcomes: leaving it out does not part them."""
    subject, frame, evidence = table.subject, table.frame, _Evidence(table)
    found: dict[str, Rows] = {}
    for place, (name, dtype) in enumerate(frame.dtypes.items() if subject.is_named else ()):
        is_at_an_end = min(place, frame.shape[1] - 1 - place) < END_COLUMNS
        may_name = dtype.kind == "O" or (dtype.kind in "iuf" and (is_at_an_end or _is_hint(words_of(name))))
        if may_name and name not in subject.forced and _names_people(frame[name], place == 0, evidence):
            found[name] = groups_of_people(frame[name])
    # Households before their members, and either before a column that is not named for people.
    names = sorted(found, key=lambda name: (not PERSON.fullmatch(words_of(name)), found[name].max()))
    if names and not subject.has_groups:
        groups = found[name := names.pop(0)]
        facts = {"reason": REASON, "count": groups.max() + 1}
        is_followed = subject.can_keep_together(groups)
        yield Finding("grouped_by_person" if is_followed else "people_across_splits", (name,), facts)
    if others := [name for name in names if name not in subject.excluded]:
        yield Finding("repeated_identifier", tuple(others), {"reason": REASON})


def groups_of_people(column: pd.Series) -> Rows:
    """A gap is no person, nor is a stand-in for one that far more rows have than anyone else.

    >>> groups_of_people(pd.Series(["a", None, "a", None])).tolist()
    [0, 1, 0, 2]
    >>> groups_of_people(pd.Series(["m1_1", "m1_2", "m2_1"])).tolist()
    [0, 0, 1]
    """
    codes = pd.factorize(_stems(column) if _is_unique(column) else column)[0]
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    is_nobody = (codes < 0) | (sizes[codes] > largest_usual(sizes))
    return pd.factorize(np.where(is_nobody, len(sizes) + np.arange(len(codes)), codes))[0]


def _is_unique(column: pd.Series) -> bool:
    return bool(column.nunique() > _NEAR_UNIQUE * column.count())


def _stems(column: pd.Series) -> pd.Series:
    """The 309 of 309_1 and 309_2, which may be two samples of one animal."""
    if column.dtype.kind != "O":
        return column
    return column.astype(object).map(lambda cell: _LAST_PART.sub("", str(cell)), na_action="ignore")


def _is_hint(words: str) -> bool:
    """A bare "code" that repeats is a category."""
    return words != "code" and bool(PERSON.fullmatch(words) or IDENTIFIER.search(words))


class _Evidence:
    def __init__(self, table: Examined) -> None:
        self.table = table

    @cached_property
    def _ranks(self) -> dict[str, Floats]:
        return {name: each for name, each in ranked_columns(self.table.usable).items() if np.ptp(each)}

    def of_columns(self, groups: Rows, but: str) -> float:
        others = [likeness(ranks, groups) for name, ranks in self._ranks.items() if name != but]
        return float(np.mean(others)) if others else 0.0

    def of_outcome(self, groups: Rows) -> float:
        target = self.table.target
        return likeness(pd.Series(target.labels).rank().to_numpy(), groups) if target else 0.0

    def shares_outcomes(self, groups: Rows) -> bool:
        """By over three standard errors."""
        n_rows, n_groups = len(groups), groups.max() + 1
        return bool(self.of_outcome(groups) > 3 * np.sqrt(2 * n_groups / n_rows / (n_rows - n_groups)))


def _names_people(column: pd.Series, is_first: bool, evidence: _Evidence) -> bool:
    """The less its name says, the more alike the rows of one value must be."""
    name, is_number = str(column.name), column.dtype.kind in "iuf"
    words, values = words_of(name), column.dropna().unique()
    fewest = _FEWEST_IF_SURE if PERSON.fullmatch(words) and IDENTIFIER.search(words) else _FEWEST_IF_NAMED
    if len(values) < fewest or (is_number and not _are_whole(np.asarray(values, float))):
        return False
    if (is_unique := _is_unique(column)) and (is_number or not _is_hint(words)):
        return False
    groups = groups_of_people(column)
    sizes = np.bincount(groups)
    if not fewest <= len(sizes) <= _NEAR_UNIQUE * len(groups):
        return False
    size, texts = len(groups) / len(sizes), [str(value) for value in values[:_SAMPLE]]
    are_words = not is_number and np.mean([bool(re.search(r"\d", text)) for text in texts]) < 0.9
    if name in evidence.table.subject.excluded and not evidence.shares_outcomes(groups):
        return False
    if PERSON.fullmatch(words) and not is_unique:
        if words not in ("household", "subject", "animal"):
            return True
        # These may also be a number of people, a school subject or a species.
        is_count = is_number and len(sizes) < FEWEST_ROWS and sizes.max() > 10 * sizes.min()
        return not is_count and (not are_words or evidence.of_columns(groups, name) >= _ALIKE / 3)
    is_hinted = _is_hint(words) and not is_unique
    is_faint = len(sizes) < FEWEST_ROWS or size < 1.5
    if size > _MOST_ROWS or (is_faint and not is_hinted) or DATE.fullmatch(texts[0]):
        return False
    if is_number:
        numbers = np.asarray(values, float)
        is_hinted |= is_first and _counts_blocks(groups, numbers)
        if not (is_hinted or np.ptp(numbers) < 1.1 * len(numbers) or are_codes(numbers)):
            return False
    else:
        stems = {re.sub(r"\d+$", "#", text) for text in texts}
        is_hinted |= len(stems) == 1 and bool(PERSONS_LABEL.fullmatch(stems.pop()))
    of_columns, of_outcome = evidence.of_columns(groups, name), evidence.of_outcome(groups)
    if is_hinted:
        return size <= _FEW_ROWS or of_columns >= _ALIKE or of_outcome >= _VERY_ALIKE
    if are_words:
        return of_columns >= _VERY_ALIKE and of_outcome >= _ALIKE
    if is_number:  # unlike people with neighbouring numbers, neighbouring ages or days are alike too
        pairs = pd.factorize(pd.factorize(column, sort=True)[0] // 2)[0]
        return min(of_columns, of_outcome) >= _ALIKE and evidence.of_columns(pairs, name) < 0.7 * of_columns
    return min(of_columns, of_outcome) >= _ALIKE or (of_outcome >= _VERY_ALIKE and size <= _FEW_ROWS)


def _are_whole(numbers: Floats) -> bool:
    return bool(np.isfinite(numbers).all() and not (numbers % 1).any())


def _counts_blocks(groups: Rows, values: Floats) -> bool:
    """Each value has one block of rows, all of about one size, which a table sorted by age would not have."""
    sizes = np.bincount(groups)
    is_counting = (np.diff(groups) >= 0).all() and (np.diff(values) == 1).all()
    return bool(is_counting and (sizes == np.median(sizes)).mean() >= 0.8)
