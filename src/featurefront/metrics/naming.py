"""What a scorer's error and its baseline are called."""

_SCORES = {
    "roc_auc": "AUC",
    "roc_auc_ovr": "AUC",
    "r2": "R²",
    "matthews_corrcoef": "MCC",
    "mean_absolute_error": "MAE",
    "mean_squared_error": "MSE",
    "root_mean_squared_error": "RMSE",
    "brier_score": "Brier score",
    "concordance": "C",
}
_OF_CHANCE = ("roc_auc", "balanced_accuracy", "matthews_corrcoef", "average_precision")
_OF_SHARES = ("neg_brier_score", "neg_log_loss")


def error_name(scoring: str) -> str:
    """
    >>> [error_name(each) for each in ("accuracy", "roc_auc", "f1_macro", "neg_mean_absolute_error")]
    ['error', '1 - AUC', '1 - F1 macro', 'MAE']
    """
    if scoring == "accuracy":
        return "error"
    if not scoring.isidentifier():  # a scorer's own description
        return "loss" if "greater_is_better=False" in scoring else "1 - score"
    name = scoring.removeprefix("neg_")
    return "1 - " * (name == scoring) + _SCORES.get(name, name.replace("_", " ").replace("f1", "F1"))


def search_error_name(scoring: str) -> str:
    return "search error" if scoring == "accuracy" else error_name(scoring)


def baseline_name(scoring: str, usual: str) -> str:
    """`usual` is the target's own, such as the majority class."""
    return (
        "chance" if scoring.startswith(_OF_CHANCE) else "the class shares" if scoring in _OF_SHARES else usual
    )


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
