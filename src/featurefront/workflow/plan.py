"""What a run is to do, apart from its table. The clients make one from their arguments."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from featurefront.data.data import Data
from featurefront.problem.subsets import SubsetRules
from featurefront.problem.trainer import Method
from featurefront.results.describing import describe_learner
from featurefront.results.records import DefaultRules, Identity, Settings
from featurefront.workflow.strategies import Strategy


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`fit` and `select` differ only in what they put here."""

    method: Method
    subsets: SubsetRules
    strategy: Strategy
    max_rows: int | str | None = "auto"

    task: str | None = None  # None leaves it to the learner, and then to the look of the target
    target_options: Mapping[str, Any] = field(default_factory=dict)
    accept: frozenset[str] = frozenset()  # the codes of stops to pass
    finds_positive: bool = True  # whether the names of two classes may say which is the positive one
    leaves_rows_out: bool = True  # totals and stray labels

    rule: str
    default_rules: DefaultRules
    reports_agreement: bool  # whether a stored run has its resampling, even if its pick needs none
    leads_with_scoring: bool  # whether the estimate's main metric is the scoring's, or the target's first

    command: Literal["select", "fit"]  # these two are only recorded
    settings: Settings
    verbose: bool = False

    def identity(self, data: Data) -> Identity:
        learner = describe_learner(self.method.learner)
        return Identity(data_hash=data.digest, seed=self.method.seed, settings=self.settings, learner=learner)

    def on_one_core(self) -> Self:
        return replace(self, method=replace(self.method, n_jobs=1))
