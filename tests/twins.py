"""Slow, plain float64 twins of the fast code, written from the definitions."""

import numpy as np


def vote_shares(training, labels, queries, n_classes, k):
    """Each class's share of the k votes, of shape (queries, classes). Labels count from 0.

    Let r be the distance of the k-th nearest row and e = 1e-6 (1 + r). Each row nearer than r - e has one
    vote. The rows within e of r share the remaining votes equally.
    """
    training, labels = np.asarray(training, np.float64), np.asarray(labels)
    shares = np.empty((len(queries), n_classes))
    for index, query in enumerate(np.asarray(queries, np.float64)):
        distances = np.sqrt(((training - query) ** 2).sum(axis=1))
        r = np.sort(distances)[k - 1]
        e = 1e-6 * (1 + r)
        nearer = distances < r - e
        tied = ~nearer & (distances <= r + e)
        # Counted in whole parts of a vote, so that equal votes give exactly equal shares.
        parts = np.bincount(labels[nearer], minlength=n_classes) * tied.sum()
        parts += np.bincount(labels[tied], minlength=n_classes) * (k - nearer.sum())
        shares[index] = parts / (k * tied.sum())
    return shares


def predict(training, labels, queries, n_classes, k):
    """The class with the most votes. Equal votes go to the class that sorts first."""
    return vote_shares(training, labels, queries, n_classes, k).argmax(axis=1)
