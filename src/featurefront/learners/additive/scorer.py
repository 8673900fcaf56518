"""Scores of subsets against the reference."""

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Masks, Rows
from featurefront.learners.additive.bounds import find_contenders
from featurefront.learners.additive.outlook import outlook_of
from featurefront.learners.additive.reference import Reference
from featurefront.learners.additive.scoring import Quadratic
from featurefront.learners.learner import Outlook, Proof, Scorer
from featurefront.parallel import in_threads, one_blas_thread

_MOST_FEATURES_HELD = 800
_LEAST_FOR_A_THREAD = 4000  # subsets


class ReferenceScorer(Scorer):
    """Holds the Gram matrix of the reference's features.

    Those of a wider table join as they are asked for. A subset too large to hold counts only its screened
    features, as its model does.
    """

    is_monotone = True

    def __init__(self, reference: Reference, n_features: int, n_jobs: int) -> None:
        self._reference, self.n_workers = reference, n_jobs
        self.has_signal = reference.has_signal
        self._is_held = np.zeros(n_features, bool)
        self._first = np.union1d(reference.pool, self.pairs().ravel())
        self._hold(self._first)

    def _hold(self, features: Rows) -> None:
        self._features = np.sort(features)
        self._is_held[:] = False
        self._is_held[features] = True
        with one_blas_thread():
            self._quadratic: Quadratic = self._reference.quadratic(self._features.tolist())

    def seconds(self, n_features: float) -> float:
        return 1.5e-6 + 1e-9 * (len(self._is_held) + 2 * n_features**3)

    def errors(self, masks: Masks) -> Floats:
        is_used = masks.any(axis=0)
        if (is_used & ~self._is_held).any():
            if is_used.sum() > _MOST_FEATURES_HELD:
                if len(masks) == 1:
                    return self.errors(masks & np.isin(np.arange(masks.shape[1]), self._first))
                return np.concatenate([self.errors(half) for half in np.array_split(masks, 2)])
            has_room = (is_used | self._is_held).sum() <= _MOST_FEATURES_HELD
            self._hold(np.flatnonzero(is_used | self._is_held & has_room))
        own = masks if self._is_held.all() else masks.take(self._features, axis=1)
        n_threads = max(1, min(self.n_workers, len(masks) // _LEAST_FOR_A_THREAD))
        return np.concatenate(
            [*in_threads(n_threads, self._quadratic.errors, np.array_split(own, n_threads))]
        )

    def split_errors(self, masks: Masks) -> Floats:
        return self.errors(masks)[:, None]

    def standard_errors(self, masks: Masks) -> Floats:
        return np.full(len(masks), self._reference.tolerance)

    def outlook(self, masks: Masks, errors: Floats) -> Outlook:
        with one_blas_thread():
            return outlook_of(self._reference, masks, errors)

    def shortlist(self) -> Rows:
        reference = self._reference
        ranked = np.array(reference.pool)[np.argsort(-reference.inclusion.round(9), kind="stable")]
        count = (reference.inclusion > 0.5).sum()
        return np.asarray(pd.unique(np.concatenate([ranked[:count], self.pairs().ravel(), ranked[count:]])))

    def pairs(self) -> Rows:
        return np.array(list(self._reference.pairs), np.intp).reshape(-1, 2)

    def contenders(self, proof: Proof) -> Masks | None:
        if not self._is_held[proof.features].all():
            self._hold(proof.features)
        return find_contenders(self._quadratic.take(self._features.searchsorted(proof.features)), proof)
