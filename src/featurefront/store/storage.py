"""A run's folder."""

import os
from collections.abc import Mapping, Sized
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypedDict, cast

import numpy as np
import pandas as pd
from msgspec import Meta

from featurefront.findings.notices import noticing, stopping
from featurefront.messages import InputError
from featurefront.model.formula import Formula, features_of, is_coherent, model_of
from featurefront.results.records import Estimate, Subset
from featurefront.results.result import FORMAT_VERSION, STORED_FIELDS, Result
from featurefront.results.sealing import seal_of
from featurefront.store.checkpoint import CHECKPOINT_FILE
from featurefront.store.files import (
    check_room,
    checked,
    json_text,
    locked,
    npz_bytes,
    read_npz,
    read_versioned,
    reading,
    write_files,
    writing,
)
from featurefront.store.pages import supersede, validation_pages
from featurefront.store.rows import (
    data_from_arrays,
    data_to_arrays,
    hash_arrays,
    hash_record,
    hash_run,
    predictions_from_arrays,
    predictions_to_arrays,
)
from featurefront.store.sheets import csv_text
from featurefront.store.upgrades import FIRST_SEALED_RESULT, RESULT_STEPS, ROWS_STEPS, upgraded, version_of
from featurefront.targets.catalog import OPTIONS, TARGETS
from featurefront.targets.numbers import Numbers

RESULT_FILE, ROWS_FILE, REPORT_FILE, FRONT_FILE = "result.json", "rows.npz", "report.html", "front.csv"
RUN_FILES = (RESULT_FILE, FRONT_FILE, ROWS_FILE, REPORT_FILE)
FIGURES_FOLDER = "figures"
FIGURE_NAMES = (
    "front",
    "performance",
    "terms",
    "calibration",
    "roc",
    "net_benefit",
    "risk_groups",
    "subsets",
    "frequency",
    "gaps",
    "convergence",
    "history",
)
_STORED: Any = cast(Any, TypedDict)(
    "_Stored", STORED_FIELDS | {"front": Annotated[list[Subset], Meta(min_length=1)]}
)
_SETTINGS = {"cv", "scaler", "imputer", "min_features", "max_features", "keep", "feature_groups"}


def save_result(
    result: Result,
    folder: str | PathLike[str],
    overwrite: bool = False,
    more_files: Mapping[str, str] | None = None,
) -> None:
    """What is derived from the result goes first and comes back last, so it never stands beside another.

    The rows cannot be replaced in one step with the result, so they hold a hash of their run.
    """
    folder = Path(folder).expanduser()
    stored = result.stored_in(folder).to_json()
    files: dict[str, str | bytes] = {}
    if result.training_rows:
        arrays = data_to_arrays(result.training_rows) | {"run_hash": np.array(hash_run(stored))}
        if result.predictions is not None:
            arrays |= predictions_to_arrays(result.predictions)
            arrays["estimate_hash"] = np.array(_hash_estimate(result))
        files[ROWS_FILE] = npz_bytes(version_of(ROWS_STEPS), arrays | {"hash": hash_arrays(arrays)})
    files |= {RESULT_FILE: json_text(stored), FRONT_FILE: csv_text(_front_for_a_sheet(result))}
    with locked(folder):
        check_room(folder, RUN_FILES, overwrite)
        figures = [f"{FIGURES_FOLDER}/{name}.{kind}" for name in FIGURE_NAMES for kind in ("png", "svg")]
        outdated = [*figures, FRONT_FILE, REPORT_FILE, *({ROWS_FILE} - set(files))]
        if (pages := validation_pages(folder)) and not _holds_model_of(folder, result):
            with writing(folder):
                supersede(pages)
        write_files(folder, {**files, **(more_files or {})}, outdated)


def _holds_model_of(folder: Path, result: Result) -> bool:
    try:
        stored = load_result(folder, rows_if_needed=True)
    except InputError:
        return False
    before, now = (
        hash_record([each.picked["features"], each.formula or each.identity]) for each in (stored, result)
    )
    return before == now


def _front_for_a_sheet(result: Result) -> pd.DataFrame:
    table = pd.DataFrame(result.subsets())
    return table.assign(
        features=table["features"].map("; ".join),
        on_front=table.index < len(result.front),
        picked=[features == result.picked["features"] for features in table["features"]],
    )


def load_result(folder: str | PathLike[str], *, rows_if_needed: bool = False) -> Result:
    """What the folder holds. The public function of this name adds the way back to the training file."""
    path = Path(folder).expanduser()
    path = path if path.is_file() else path / RESULT_FILE
    if not path.exists() and path.with_name(CHECKPOINT_FILE).exists():
        raise InputError(
            f"The run in {path.parent} is unfinished. If it is not still running, finish it: give the "
            "command that started it again, with --resume."
        )
    content = read_versioned(path, FORMAT_VERSION)
    with reading(path):
        is_intact = content["format_version"] < FIRST_SEALED_RESULT or content.get("seal") == seal_of(content)
        stored = checked(upgraded(content, content["format_version"], RESULT_STEPS), _STORED, path)
    if place := _first_contradiction(stored):
        raise InputError(f"{path} is damaged: {place} does not agree with the rest.")
    if not is_intact:
        raise InputError(
            f"{path} was changed after it was stored, so it may no longer hold the model that was fitted. "
            "Restore it from a copy, or make the run again. For another subset use pick, and for another "
            "cutoff apply --cutoff."
        )
    result = Result.from_json(stored)
    if result.training_file:
        place = os.path.normpath(path.parent.resolve() / result.training_file)
        result = replace(result, training_path=Path(place))
    if rows_if_needed and result.formula:
        return result
    return _with_rows(result, stored, path.with_name(ROWS_FILE))


def result_of(run: Any) -> Result:
    if isinstance(run, str | PathLike):
        return load_result(run)
    result = getattr(run, "result_", run)
    if not isinstance(result, Result):
        kind = type(run).__name__ + (" that is not fitted" if hasattr(run, "complete_result") else "")
        raise InputError(
            f"run must be a fitted selector or predictor, a Result or a stored run's folder; got a {kind}."
        )
    return result


def _first_contradiction(stored: dict[str, Any]) -> str | None:
    resampling, names = stored["resampling"], set(stored["feature_names"])
    subsets = [stored["picked"], *stored["front"], *(resampling["subsets"].values() if resampling else ())]
    subsets += [stored["genetic"]["subset"]] if stored["genetic"] else []
    formulas = [stored["formula"], *stored["other_formulas"]] if stored["formula"] else []
    figures = [dict(subset).get(name) for subset in subsets for name in stored["objectives"]]
    is_sound = {
        "objectives": all(isinstance(value, int | float) for value in figures),
        "feature_names": all(names.issuperset(subset["features"]) for subset in subsets),
        "n_features": all(len(subset["features"]) == subset["n_features"] for subset in subsets),
        "gaps": len(stored["gaps"]["counts"]) == len(names),
        "resampling": not resampling or resampling["subsets"].keys() == resampling["reasons"].keys(),
        "estimate": all(map(_is_square, filter(None, (stored["estimate"], stored["outdated_estimate"])))),
        "formula": all(map(is_coherent, formulas))
        and all(_kind_of(each) == (stored["task"], stored["data"]["classes"] or 0) for each in formulas)
        and (not formulas or features_of(formulas[0]) == tuple(stored["picked"]["features"])),
        "settings": stored["settings"].keys() >= _SETTINGS,
        "profile": all(
            len(each["quantiles"]) in (0, 7) and each["rows"] >= max(1, each["gaps"])
            for each in stored["profile"].values()
        ),
        "task": stored["task"] in TARGETS,
    }
    return next((place for place, holds in is_sound.items() if not holds), None)


def _kind_of(formula: Formula) -> tuple[str, int]:
    return formula["task"], len(set(formula["classes"] or ()))


def _is_square(estimate: Estimate) -> bool:
    parts: list[Sized] = [
        estimate["confusion"] or [],
        estimate["recall"] or [],
        *(estimate["confusion"] or []),
    ]
    return all(len(part) == len(estimate["classes"] or []) for part in parts)


def run_folder(path: str | PathLike[str]) -> Path:
    """A run may be named by its folder, or by a file in it."""
    path = Path(path).expanduser()
    return path.parent if path.is_file() else path


def _with_rows(result: Result, stored: dict[str, Any], path: Path) -> Result:
    """The user may have deleted the rows. Those that are there must be this run's, unchanged."""
    if not path.exists():
        return result
    arrays, version = read_npz(path, version_of(ROWS_STEPS))
    with reading(path):
        if not (arrays := upgraded(arrays, version, ROWS_STEPS, stored)):
            return result
        is_own = str(arrays.pop("hash")) == hash_arrays(arrays) and arrays["run_hash"] == hash_run(stored)
        rows, predictions = data_from_arrays(arrays), predictions_from_arrays(arrays)
    if not is_own:
        raise InputError(
            f"{path} is damaged, or is another run's. If the run was cut short while it was being stored, "
            "finish it with --resume. Without that file the run opens, and reads its training file where it "
            "needs rows."
        )
    options = {name: result.settings.get(name) for name in OPTIONS}
    options["positive"] = result.data.get("positive", options["positive"])
    with noticing(silent=True), stopping(["no_censoring"]):  # the run has passed that
        target = rows.target.with_options(**options)
    if isinstance(target, Numbers):
        target = replace(target, is_rate=result.data.get("is_rate", False))
    if result.formula:
        target = target.like(model_of(result.formula).link)
    rows = replace(rows, target=target)
    are_of_the_estimate = str(arrays.get("estimate_hash")) == _hash_estimate(result)
    return replace(result, training_rows=rows, predictions=predictions if are_of_the_estimate else None)


def _hash_estimate(result: Result) -> str:
    estimate = result.any_estimate
    return hash_record(estimate and [(fold["features"], fold["error"]) for fold in estimate["folds"]])
