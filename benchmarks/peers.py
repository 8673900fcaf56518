"""What a user would otherwise do to get a small model. A column counts once, however it is encoded.

The linear peers see standardised, mean-filled numbers and one-hot levels, and each is refitted with a ridge
penalty chosen by cross-validation. LightGBM gets gaps and levels as they are, and its number of trees by
cross-validation.
"""

import warnings

import abess
import lightgbm
import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV, enet_path
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold

SIZES = (3, 5, 10)
_MOST_FOR_EBM = 30  # columns, by LightGBM's gain


def encode(train, test):
    """Both sides as matrices, and the table's column of each of theirs."""
    both, parts, owners = pd.concat([train, test], ignore_index=True), [], []
    for place, (_, column) in enumerate(both.items()):
        if column.dtype.kind in "iuf":
            parts.append(column.to_numpy(float)[:, None])
        else:
            parts.append(pd.get_dummies(column, dummy_na=True).to_numpy(float))
        owners += [place] * parts[-1].shape[1]
    matrix = np.hstack(parts)
    with warnings.catch_warnings(action="ignore"):
        mean, spread = np.nanmean(matrix[: len(train)], axis=0), np.nanstd(matrix[: len(train)], axis=0)
    used = spread > 1e-12
    matrix = np.nan_to_num((matrix[:, used] - mean[used]) / spread[used])
    return matrix[: len(train)], matrix[len(train) :], np.array(owners)[used]


def first_columns(owners, order):
    return pd.unique(owners[order])


class Peers:
    """`y` holds numbers, or else the codes of `n_classes` classes."""

    def __init__(self, train, y, test, n_classes):
        self.frames, self.y, self.n_classes = (train, test), y, n_classes
        self.train, self.test, self.owners = encode(train, test)
        self.folds = list(KFold(5, shuffle=True, random_state=0).split(y))

    def ridge(self, columns=None):
        used = slice(None) if columns is None else np.isin(self.owners, columns)
        train, test = self.train[:, used], self.test[:, used]
        if not self.n_classes:
            return RidgeCV(np.logspace(-6, 4, 31)).fit(train, self.y).predict(test)
        if train.shape[1] > len(train):  # the same model, in fewer dimensions
            rotation = np.linalg.svd(train, full_matrices=False)[2].T
            train, test = train @ rotation, test @ rotation
        strengths, losses = np.logspace(-3, 2, 6), np.zeros(6)
        for seen, unseen in self.folds:
            model = LogisticRegression(warm_start=True, tol=1e-3)
            for place, strength in enumerate(strengths):
                shares = self._shares(
                    model.set_params(C=strength).fit(train[seen], self.y[seen]), train[unseen]
                )
                losses[place] -= np.log(shares[np.arange(len(unseen)), self.y[unseen]] + 1e-6).sum()
        model = LogisticRegression(C=strengths[losses.argmin()], max_iter=500).fit(train, self.y)
        return self._shares(model, test)

    def _shares(self, model, matrix):
        shares = np.zeros((len(matrix), self.n_classes))
        shares[:, model.classes_] = model.predict_proba(matrix)
        return shares

    def lasso_order(self):
        """The columns as they enter the path; with more than two classes, that of the group lasso."""
        if self.n_classes == 2:
            least = 1 / np.abs(self.train.T @ (self.y - self.y.mean())).max()
            path = []
            for strength in least * np.geomspace(1.02, 300, 60):
                model = LogisticRegression(
                    C=strength, l1_ratio=1, solver="liblinear", intercept_scaling=100, random_state=0
                )
                path.append(np.abs(model.fit(self.train, self.y).coef_[0]))
                if len(set(self.owners[path[-1] > 0])) >= max(SIZES):
                    break
            path = np.array(path).T
        else:
            y = np.eye(self.n_classes)[self.y] if self.n_classes else self.y
            eps = 0.05 if self.train.shape[1] > 200 else 1e-3
            path = np.abs(enet_path(self.train, y - y.mean(axis=0), l1_ratio=1, eps=eps, alphas=60)[1])
            path = path.sum(axis=0) if self.n_classes else path
        entries = np.where(path.any(axis=1), (path > 0).argmax(axis=1), path.shape[1] - 1)
        return first_columns(self.owners, np.lexsort((-path[np.arange(len(path)), entries], entries)))

    def abess_columns(self, size):
        names, groups = np.unique(self.owners, return_inverse=True)
        kind = {0: abess.LinearRegression, 2: abess.LogisticRegression}.get(
            self.n_classes, abess.MultinomialRegression
        )
        y = np.unique(self.y, return_inverse=True)[1] if self.n_classes else self.y
        model = kind(support_size=[min(size, len(names))], alpha=[1e-3], group=groups).fit(self.train, y)
        return np.unique(self.owners[np.abs(model.coef_).reshape(len(groups), -1).sum(axis=1) > 0])

    def boosted(self, columns=None):
        """The predictions, and the columns by gain."""
        both = pd.concat(self.frames, ignore_index=True)
        both = both if columns is None else both.iloc[:, columns]
        is_text = [dtype.kind not in "iuf" for dtype in both.dtypes]
        coded = [
            pd.factorize(each)[0] if text else each
            for text, (_, each) in zip(is_text, both.items(), strict=True)
        ]
        matrix = np.column_stack(coded).astype(float)
        settings = {
            "learning_rate": 0.1,
            "num_leaves": 8,
            "min_data_in_leaf": 10,
            "verbose": -1,
            "num_threads": 1,
        }
        settings |= {"max_bin": 63, "feature_fraction": 0.8 if matrix.shape[1] < 200 else 0.2}
        settings["objective"] = {0: "regression", 2: "binary"}.get(self.n_classes, "multiclass")
        settings["num_class"] = self.n_classes if self.n_classes > 2 else 1
        data = lightgbm.Dataset(
            matrix[: len(self.y)],
            self.y,
            categorical_feature=np.flatnonzero(is_text).tolist(),
            params=settings,
        )
        rounds = 100
        if columns is not None:
            stop = lightgbm.early_stopping(15, verbose=False)
            rounds = len(next(iter(lightgbm.cv(settings, data, 400, self.folds, callbacks=[stop]).values())))
        model = lightgbm.train(settings, data, rounds)
        predicted = model.predict(matrix[len(self.y) :])
        predicted = np.column_stack([1 - predicted, predicted]) if self.n_classes == 2 else predicted
        return predicted, np.argsort(-model.feature_importance("gain"), kind="stable")

    def explainable(self, columns, n_pairs):
        """InterpretML's EBM: the predictions, and the columns by importance. Many classes get no pairs."""
        train, test = (_for_ebm(each.iloc[:, columns]) for each in self.frames)
        kind = ExplainableBoostingClassifier if self.n_classes else ExplainableBoostingRegressor
        model = kind(interactions=n_pairs * (self.n_classes < 3), outer_bags=2, n_jobs=1, random_state=0)
        model.set_params(learning_rate=0.04, max_rounds=600, smoothing_rounds=75, early_stopping_rounds=50)
        if not n_pairs:  # only to rank the columns
            model.set_params(outer_bags=1, max_rounds=150, smoothing_rounds=25)
        model.fit(train, self.y)
        ranked = columns[np.argsort(-model.term_importances()[: len(columns)], kind="stable")]
        return self._shares(model, test) if self.n_classes else model.predict(test), ranked

    def predictions(self, sizes):
        """Yields a peer, a size and its predictions."""
        by_lasso, by_gain = self.lasso_order(), self.boosted()[1]
        by_ebm = self.explainable(by_gain[:_MOST_FOR_EBM], 0)[1]
        yield "LightGBM", "all", self.boosted(np.arange(len(by_gain)))[0]
        for size in sizes:
            yield "lasso", size, self.ridge(by_lasso[:size])
            yield "abess", size, self.ridge(self.abess_columns(size))
            yield "LightGBM", size, self.boosted(by_gain[:size])[0]
            yield "EBM", size, self.explainable(by_ebm[:size], size)[0]


def _for_ebm(frame):
    return frame.apply(
        lambda own: own if own.dtype.kind in "iuf" else own.astype(object).fillna("").astype(str)
    )


def judge(y, predicted):
    """R², or the AUC (the mean of each class against the rest); and for classes the Brier score."""
    if predicted.ndim == 1:
        return r2_score(y, predicted), np.nan
    areas = [roc_auc_score(y == label, predicted[:, label]) for label in np.unique(y)]
    brier = ((predicted - np.eye(predicted.shape[1])[y]) ** 2).sum(axis=1).mean()
    return np.mean(areas), brier / (2 if predicted.shape[1] == 2 else 1)
