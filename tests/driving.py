"""Ways to run a search algorithm without a table."""

import io

import numpy as np

from featurefront.problem.space import Space
from featurefront.search.algorithm import Tuning


def unconstrained(n_bits):
    return Space(np.ones(n_bits, np.intp), 1, n_bits)


def build(kind, space, n_objectives=3, seed=0, **tuning):
    """An algorithm on a `Space`, or on that many unconstrained bits."""
    space = space if isinstance(space, Space) else unconstrained(space)
    return kind(space, n_objectives, np.random.default_rng(seed), Tuning(**tuning))


def dtlz2(genes, n_objectives=3):
    """A continuous problem whose front is the unit sphere, reached when the later genes are all 1/2."""
    angles = genes[:, : n_objectives - 1] * np.pi / 2
    radius = 1 + ((genes[:, n_objectives - 1 :] - 0.5) ** 2).sum(axis=1, keepdims=True)
    ones = np.ones_like(radius)
    cosines = np.hstack([ones, np.cos(angles).cumprod(axis=1)])
    return (radius * cosines * np.hstack([np.sin(angles), ones]))[:, ::-1]


def optimise(algorithm, function, generations):
    """Run a real-coded algorithm on a function of its genes, and return the members' objectives."""
    for _ in range(generations):
        algorithm.tell(function(algorithm.propose()))
    return algorithm.objectives


def subset_scores(masks, n_objectives=3):
    """A stand-in for error, size and shares of missing cells, with as many ties as those have."""
    weights = np.random.default_rng(0).random((masks.shape[1], 4)) ** 3
    shares = masks @ (weights / weights.sum(axis=0))
    scores = np.column_stack([(1 - shares[:, 0]) ** 2, masks.sum(axis=1), shares[:, 1:]])
    return scores[:, :n_objectives].round(2)


def search(algorithm, steps, score=None):
    """Ask and tell `steps` times, and return every mask that was asked for."""
    asked = []
    for _ in range(steps):
        masks = algorithm.ask()
        algorithm.tell(score(masks) if score else subset_scores(masks, algorithm.n_objectives))
        asked.append(masks)
    return np.vstack(asked)


def through_npz(state):
    stream = io.BytesIO()
    np.savez(stream, **state)
    stream.seek(0)
    with np.load(stream, allow_pickle=False) as stored:
        return dict(stored)


def zdt1(genes):
    """A continuous problem whose front is f2 = 1 - sqrt(f1), reached when the later genes are all 0."""
    rest = 1 + 9 * genes[:, 1:].mean(axis=1)
    return np.column_stack([genes[:, 0], rest * (1 - np.sqrt(genes[:, 0] / rest))])


def point_sets(count, most_points=40):
    """Read-only objectives in [0, 1) with ties, equal points and constants. Their distances are exact."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        levels = rng.choice([1, 2, 4, 8, 1024], rng.integers(2, 6))
        points = rng.integers(levels, size=(rng.integers(2, most_points), len(levels))) / levels
        points.flags.writeable = False
        yield points
