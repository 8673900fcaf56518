"""What is audited, and how it looks to a check."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import pandas as pd

from featurefront.arrays import Rows
from featurefront.audit.profiles import Profile
from featurefront.tables.codes import Codes
from featurefront.targets.target import Target


class Subject(NamedTuple):
    """A table, and what its user has said about it."""

    frame: pd.DataFrame
    target: Target | None = None
    is_named: bool = True  # or else its names are made up, and are no hints
    excluded: Collection[str] = ()
    forced: Collection[str] = ()  # used whatever they look like: kept, allowed, or in a feature group
    tick_boxes: Mapping[str, int | str] | None = None  # None finds them
    codes: Codes = MappingProxyType({})  # declared, by column or under "*"; an empty list says there are none
    has_groups: bool = False
    can_keep_together: Callable[[Rows], bool] = lambda groups: True  # the user's own splits may not
    is_scaled: bool = False  # by range or variance, so that one far cell flattens a column
    search_scoring: str = ""  # "reference" for the additive model's own score, or else the scorer's name


class Examined:
    """The table as a check sees it, which is as the checks before it have left it."""

    def __init__(self, subject: Subject) -> None:
        self.subject, self.target = subject, subject.target
        self.frame = subject.frame  # with the excluded columns
        self.is_grouped = subject.has_groups
        self.candidates = self.frame.drop(columns=list(subject.excluded))
        self.usable = self.candidates  # without those that were set aside

    @cached_property
    def profile(self) -> Profile:
        """Of the usable columns."""
        return Profile.of(self.usable)

    def set_aside(self, names: Collection[str]) -> None:
        self.profile, self.usable = self.profile.without(names), self.usable.drop(columns=list(names))

    def replace(self, frame: pd.DataFrame) -> None:
        """Go on with other cells in the same columns."""
        self.frame, self.candidates = frame, frame[self.candidates.columns]
        self.usable = frame[self.usable.columns]
        self.__dict__.pop("profile", None)
