"""Every metric, by its key in an estimate; and what a scikit-learn scoring is called."""

from typing import Literal, NamedTuple


class Metric(NamedTuple):
    title: str
    gloss: str
    scale: Literal["share", "positive", "at most 1", "free"]  # on which its interval is symmetric
    scorings: tuple[str, ...] = ()  # those of scikit-learn that order models as it does
    is_loss: bool = False
    has_ideal: bool = False  # so that neither higher nor lower is better
    is_usual: bool = True  # or else it is measured only as the main metric


METRICS = {
    "auc": Metric(
        "AUC",
        "the chance that a case is ranked above a non-case; 0.5 is guessing",
        "share",
        ("roc_auc", "roc_auc_ovr_weighted", "roc_auc_ovr"),
    ),
    "brier": Metric(
        "Brier score",
        "the mean squared error of the probabilities; lower is better",
        "share",
        ("neg_brier_score",),
        is_loss=True,
    ),
    "accuracy": Metric(
        "Accuracy", "the share of rows that get the right class", "share", ("accuracy", "f1_micro")
    ),
    "balanced_accuracy": Metric(
        "Balanced accuracy",
        "the share of a class's rows that get the right class, averaged over the classes",
        "share",
        ("balanced_accuracy", "recall_macro"),
        is_usual=False,
    ),
    "f1": Metric(
        "F1",
        "the harmonic mean of the precision and the recall of the cases",
        "share",
        ("f1",),
        is_usual=False,
    ),
    "f1_macro": Metric(
        "F1 macro", "the mean of each class's F1 score", "share", ("f1_macro",), is_usual=False
    ),
    "mcc": Metric(
        "MCC",
        "the correlation of the predicted classes with the true ones; 0 is guessing",
        "at most 1",
        ("matthews_corrcoef",),
        is_usual=False,
    ),
    "average_precision": Metric(
        "Average precision", "the mean share of cases among those flagged", "share", ("average_precision",)
    ),
    "calibration_slope": Metric(
        "Calibration slope", "1 is ideal; below it, predictions are too extreme", "free", has_ideal=True
    ),
    "calibration_intercept": Metric(
        "Calibration intercept", "0 is ideal; above it, risks are too low", "free", has_ideal=True
    ),
    "observed_expected": Metric(
        "Observed / expected", "1 is ideal; above it, risks are too low", "positive", has_ideal=True
    ),
    "r2": Metric(
        "R²", "the share of the variance that is explained; 0 is guessing the mean", "at most 1", ("r2",)
    ),
    "rmse": Metric(
        "RMSE",
        "the root of the mean squared error, in the target's units",
        "positive",
        ("neg_root_mean_squared_error", "neg_mean_squared_error"),
        is_loss=True,
    ),
    "mae": Metric(
        "MAE",
        "the mean absolute error, in the target's units",
        "positive",
        ("neg_mean_absolute_error",),
        is_loss=True,
    ),
    "concordance": Metric(
        "Harrell's C",
        "the chance that the earlier event has the higher risk; 0.5 is guessing",
        "share",
        ("concordance",),
    ),
    "uno_concordance": Metric("Uno's C", "Harrell's C up to the horizon, corrected for censoring", "share"),
}
_OF_CHANCE = ("roc_auc", "balanced_accuracy", "matthews_corrcoef", "average_precision")
_OF_SHARES = ("neg_brier_score", "neg_log_loss")


def metric_of(scoring: str) -> str | None:
    return next((name for name, metric in METRICS.items() if scoring in metric.scorings), None)


def in_a_sentence(title: str) -> str:
    """
    >>> [in_a_sentence(each) for each in ("Accuracy", "AUC", "Brier score", "R²", "F1 macro")]
    ['accuracy', 'AUC', 'Brier score', 'R²', 'F1 macro']
    """
    is_plain_word = title[1:2].islower() and not title.startswith(("Brier", "Harrell", "Uno"))
    return title.lower() if is_plain_word else title


def error_name(scoring: str) -> str:
    """What is minimised under a scoring.

    >>> [error_name(each) for each in ("accuracy", "roc_auc", "f1_weighted", "neg_mean_absolute_error")]
    ['error', '1 - AUC', '1 - F1 weighted', 'MAE']
    """
    if scoring == "accuracy":
        return "error"
    if not scoring.isidentifier():  # a scorer's own description
        return "loss" if "greater_is_better=False" in scoring else "1 - score"
    titles = {
        metric.scorings[0]: in_a_sentence(metric.title) for metric in METRICS.values() if metric.scorings
    }
    words = scoring.removeprefix("neg_").replace("_", " ").replace("f1", "F1").replace("roc auc", "AUC")
    title = titles.get(scoring, words)
    return title if scoring.startswith("neg_") else f"1 - {title}"


def baseline_name(scoring: str, usual: str) -> str:
    """`usual` is the target's own, such as the majority class."""
    if scoring.startswith(_OF_CHANCE):
        return "chance"
    return "the class shares" if scoring in _OF_SHARES else usual
