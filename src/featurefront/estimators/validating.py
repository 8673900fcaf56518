"""A validation, as Python's users get it."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from featurefront.estimators.restoring import load_result
from featurefront.findings.notices import accepted_codes
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError, counted
from featurefront.metrics.curves import Curves
from featurefront.metrics.intervals import Interval
from featurefront.present import notebook
from featurefront.present.performance import headline
from featurefront.results.records import Subgroup, ValidationRecord
from featurefront.results.result import Result
from featurefront.store.files import json_text, write_files
from featurefront.store.outputs import check_output
from featurefront.store.storage import result_of
from featurefront.workflow import validation


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """How a frozen model did on new rows.

    Attributes
    ----------
    metrics : dict
        As for `assess`.
    subgroups : dict
        The `rows` and `metrics` of each value of `by`.
    """

    record: ValidationRecord
    result: Result

    @property
    def metrics(self) -> dict[str, Interval]:
        return self.record["metrics"]

    @property
    def subgroups(self) -> dict[str, Subgroup]:
        return self.record["subgroups"]

    @property
    def curves(self) -> Curves:
        return self.record["curves"]

    def to_json(self) -> ValidationRecord:
        return self.record

    def page(self) -> str:
        from featurefront.present.report.page import render_validation

        return render_validation(self.record, self.result)

    def save(self, file: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write its page as one .html file, which opens with no network; or its figures as .json."""
        check_file(path := Path(file).expanduser(), self.result, overwrite)
        content = json_text(self.record) if path.suffix.lower() == ".json" else self.page()
        write_files(path.parent, {path.name: content})

    def _repr_html_(self) -> str:
        return notebook.paragraph(repr(self)) + notebook.metrics_table(self.metrics)

    def __repr__(self) -> str:
        return headline(self.metrics, f"On {counted(self.record['rows'], 'new row')}")


def check_file(path: Path, result: Result, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    check_output(path, result, overwrite, inputs)
    if path.suffix.lower() not in (".html", ".htm", ".json"):
        raise InputError(f"A validation is written as .html or as .json; got {path.name!r}.")


def validate(
    model: Any,
    X: Any,
    y: Any,
    *,
    by: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    exposure: Any = None,
    accept: Any = None,
) -> Validation:
    """Measure a fitted model on rows that it has never seen. The model is not changed.

    Parameters
    ----------
    model : a fitted predictor or selector, a Result, or the folder of a stored run
    X, y, sample_weight, groups, exposure
        As for `fit`. The intervals take a group's rows as one. A model that was developed with weights
        or groups needs them here too.
    by : column name or array of shape (rows,) or None
        Repeat the metrics for each of its values, such as the sites.
    accept : code or list of codes
        The stops to pass, beside those that a predictor's own `accept` names.

    Returns
    -------
    validation
        It has `metrics` as an estimate does, and `subgroups`. Its `save` writes a page.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from featurefront import ParetoRegressor
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> r2 = validate(ParetoRegressor().fit(X[:300], y[:300]), X[300:], y[300:]).metrics["r2"]
    >>> 0.3 < r2["low"] < r2["value"] < r2["high"] < 0.7
    True
    """
    result, frozen = frozen_model(model, accept)
    roles = {"sample_weight": sample_weight, "groups": groups, "exposure": exposure}
    return Validation(validation.validate(result, frozen, X, y, by, **roles), result)


def frozen_model(model: Any, accept: Any) -> tuple[Result, FittedModel]:
    result = load_result(model) if isinstance(model, str | PathLike) else result_of(model)
    frozen = getattr(model, "model_", None) or result.model()
    return result, frozen.accepting(frozen.accept | accepted_codes(accept))
