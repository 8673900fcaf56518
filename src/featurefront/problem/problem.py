"""Subsets, put to a scorer: their objectives, the scores that are remembered, and the front."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from featurefront.arrays import Floats, Split, State
from featurefront.learners.learner import Scorer
from featurefront.messages import InputError
from featurefront.problem.front import Archive, Front
from featurefront.problem.memory import Memory
from featurefront.problem.space import Masks, Objectives
from featurefront.problem.subsets import Subsets
from featurefront.problem.trainer import Trainer


class Problem:
    """What a search sees. Another problem on the same subsets, or the same trainer, costs nothing to make."""

    def __init__(self, subsets: Subsets, trainer: Trainer) -> None:
        self.subsets, self.trainer, self.data, self.seed = subsets, trainer, trainer.data, trainer.method.seed
        self.constraints, self.space = subsets.constraints, subsets.constraints.space
        self.gaps, self.free_objectives = subsets.gaps, subsets.objectives
        self.feature_names: tuple[str, ...] = tuple(subsets.columns.names)
        self.objectives: tuple[str, ...] = subsets.objectives.names
        self.error_axis = self.objectives.index("error")
        self.forget()

    @property
    def scorer(self) -> Scorer:
        return self.trainer.scorer

    @property
    def splits(self) -> list[Split]:
        return self.trainer.splits

    def scale(self, objectives: Objectives) -> Objectives:
        """Each objective on [0, 1], as searches and indicators see it."""
        low, high = self._bounds
        return (objectives - low) / (high - low)

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        low, high = self.subsets.bounds.T.copy()
        high[self.error_axis] = self.trainer.worst_error
        return low, high

    def forget(self) -> None:
        """Drop the remembered scores and the front."""
        self.n_subsets = 0
        self.memory = Memory(len(self.feature_names), len(self.objectives))
        self.archive = Archive(len(self.feature_names), len(self.objectives))

    def evaluate(self, masks: ArrayLike) -> Objectives:
        """The objectives of each mask: bool of shape (m, features) to float of shape (m, objectives)."""
        masks = self.checked_masks(masks)
        objectives, new = self.memory.recall(masks, self.measure)
        if new:
            self._record(masks[new], objectives[new])
        return objectives

    def evaluate_new(self, masks: Masks) -> Objectives:
        """Like `evaluate`, but remembers only the front. The caller never passes a subset twice."""
        objectives = self.measure(masks)
        self._record(masks, objectives)
        return objectives

    def measure(self, masks: Masks) -> Objectives:
        """The objectives, with nothing remembered."""
        objectives, filled = self.known_objectives(masks), masks.any(axis=1)
        objectives[:, self.error_axis] = (
            max(1.0, self.trainer.worst_error) if self.trainer.scoring.is_loss else 1
        )
        objectives[filled, self.error_axis] = self.scorer.errors(masks if filled.all() else masks[filled])
        return objectives

    def known_objectives(self, masks: Masks) -> Objectives:
        """The objectives that cost nothing to measure, with 0 in the place of the error."""
        objectives = np.zeros((len(masks), len(self.objectives)))
        for axis, name in enumerate(self.objectives):
            if axis != self.error_axis:
                objectives[:, axis] = self.free_objectives.measure(name, masks)
        return objectives

    def _record(self, masks: Masks, objectives: Objectives) -> None:
        admissible = self.constraints.admits(masks)
        self.archive.add(masks[admissible], objectives[admissible])
        self.n_subsets += int(admissible.sum())

    def front(self) -> Front:
        """The non-dominated subsets among the admissible ones scored so far."""
        return self.archive.front()

    @property
    def is_exhausted(self) -> bool:
        """Whether every admissible subset has been scored, which proves the front."""
        return self.n_subsets == self.space.count

    def expand(self, bits: Masks) -> Masks:
        """Masks over the bits of `space` to masks over all the features."""
        return self.constraints.expand(bits)

    def state(self) -> State:
        """All that scoring has changed."""
        return {"n_subsets": np.array(self.n_subsets), **self.memory.state()} | {
            f"front_{name}": part for name, part in self.front()._asdict().items()
        }

    def restore(self, state: State) -> None:
        self.n_subsets = int(state["n_subsets"])
        self.memory.restore(state)
        front = Front(*(state[f"front_{name}"] for name in Front._fields))
        widths = (len(self.feature_names),), (len(self.objectives),), ()
        shapes = [(len(front.masks), *width) for width in widths]
        if [part.shape for part in front] != shapes or not np.isfinite(front.objectives).all():
            raise ValueError("front")
        self.archive.restore(front)

    def checked_masks(self, masks: ArrayLike) -> Masks:
        array = np.asarray(masks)
        if array.ndim != 2 or array.shape[1] != len(self.feature_names):
            raise InputError(f"masks must have the shape (m, {len(self.feature_names)}); got {array.shape}.")
        if array.dtype != bool and not np.isin(array, (0, 1)).all():
            raise InputError("masks must hold only True and False, or 1 and 0.")
        return array.astype(bool, copy=False)
