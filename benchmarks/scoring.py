"""Time to score a new subset of 12 features on arrhythmia, beside scikit-learn and faiss, on one thread."""

import faiss
import numpy as np
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from featurefront import SelectionProblem

import common

ROUNDS = 7


def error_of_neighbors(find, matrix, labels, splits):
    """`find` gives, for each test row, the places of its nearest training rows."""
    matrix = np.ascontiguousarray(matrix, np.float32)
    one_hot = np.eye(labels.max() + 1, dtype=np.int8)[labels]
    accuracies = []
    for train, test in splits:
        nearest = find(matrix[test], matrix[train])
        accuracies.append((one_hot[train[nearest]].sum(axis=1).argmax(axis=1) == labels[test]).mean())
    return 1 - np.mean(accuracies)


def faiss_error(matrix, labels, splits):
    return error_of_neighbors(lambda *sides: faiss.knn(*sides, 5)[1], matrix, labels, splits)


def measure(X, y):
    """Seconds a subset for each contender: the median of rounds in which they take turns."""
    problem, matrix, rng = SelectionProblem(X, y), common.prepared(X), np.random.default_rng(0)
    labels, varying = np.unique(y, return_inverse=True)[1], np.flatnonzero(matrix.any(axis=0))

    def peer(error):
        return lambda masks: [error(matrix[:, mask], labels, problem.splits) for mask in masks]

    contenders = [(problem.evaluate, 2000), (peer(common.sklearn_error), 10), (peer(faiss_error), 200)]
    rounds = [
        [
            common.seconds(score, common.random_masks(rng, count, X.shape[1], 12, varying)) / count
            for score, count in contenders
        ]
        for _ in range(ROUNDS + 1)
    ]
    return np.median(rounds[1:], axis=0)  # the first round warms the caches


def main():
    threadpool_limits(1)  # NumPy and faiss were loaded before `common` set their variables
    X, y = common.arrhythmia()
    part = train_test_split(np.arange(len(y)), train_size=0.7, random_state=0)[0]
    rows = []
    for name, own, *peers in (
        ("whole, 452 rows", *measure(X, y)),
        ("70%, 316 rows", *measure(X.iloc[part], y[part])),
    ):
        rows.append(
            [name, f"{own * 1e6:.0f} µs", *(f"{peer * 1e3:.2f} ms ({peer / own:.0f}x)" for peer in peers)]
        )
    common.print_table(["Arrhythmia", "featurefront", "`cross_val_score`", "faiss"], rows)


if __name__ == "__main__":
    main()
