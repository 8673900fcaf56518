"""featurefront apply"""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from featurefront.cli.reading import Reading, Training, reads_tables
from featurefront.cli.run_options import Absent, Accept
from featurefront.findings.notices import stopping
from featurefront.messages import InputError, counted
from featurefront.terminal import say

if TYPE_CHECKING:
    import pandas as pd

    from featurefront.cli.new_rows import ReadRows
    from featurefront.learners.fitted import FittedModel


_DELIMITERS = {".csv": ",", ".txt": ",", ".tsv": "\t"}


@reads_tables
def apply(
    *,
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.", readable=False)],
    file: Annotated[Path, Argument(help="New rows. They need no target.", readable=False)],
    out: Annotated[Path, Option(metavar="FILE", help="The .csv, .tsv or .xlsx file to write.")],
    predict: Annotated[bool, Option("--predict", help="Add a prediction for each row.")] = False,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add each class's probability, or the risk by the horizon.")
    ] = False,
    contributions: Annotated[
        bool, Option("--contributions", help="Add what each feature adds to each row's score.")
    ] = False,
    gives_range: Annotated[
        bool,
        Option(
            "--range", help="Add where the prediction would lie were the gaps recorded, and the most needed."
        ),
    ] = False,
    absent: Absent = None,
    cutoff: Annotated[
        float | None, Option(help="Predict the positive class from this probability on.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Copy this column too, such as an id. Repeatable.")
    ] = None,
    accept: Accept = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")] = False,
    training: Training = None,
    reading: Reading,
) -> None:
    """Write the chosen columns of new rows, and if asked their predictions."""
    import pandas as pd

    from featurefront.audit.boxes import without_blanks
    from featurefront.audit.shifts import report_shifts
    from featurefront.cli.new_rows import NewRows
    from featurefront.estimators.restoring import load_result
    from featurefront.model.hazards import ProportionalHazards
    from featurefront.present.row_notes import NOTE, has_odd_rows, row_notes
    from featurefront.present.wording import output_title, risk_sentences
    from featurefront.reading import find_column
    from featurefront.store.files import write_files
    from featurefront.store.outputs import check_output
    from featurefront.store.sheets import csv_parts, workbook_bytes

    out, result = out.expanduser(), load_result(folder, training=training, rows_if_needed=True)
    if (kind := out.suffix.lower()) not in (*_DELIMITERS, ".xlsx"):
        raise InputError(f"--out must name a .csv, .tsv or .xlsx file; got {out.name!r}.")
    check_output(out, result, overwrite, [file, folder])
    model, result = None, result.without(absent or [])
    if predict or probabilities or contributions or gives_range or cutoff is not None:
        model = (result := result.able_to_predict()).model()
    features = list(result.picked["features"])
    with stopping(accept):
        rows = NewRows(file, reading, result)
        rows.check_has_features(result, "the pick")
        copied = [find_column(rows.names, each) for each in keep or []]
        features += [
            each.name for each in rows.inputs if each.name not in features and each.name in rows.names
        ]
        read = rows.read(features, verbatim=set(copied) - set(features))
    written = rows.with_empty_records(
        pd.DataFrame({name: _as_written(read, name) for name in [*copied, *features]})
    )
    frame = without_blanks(rows.with_empty_records(read.frame[features]), result.tick_boxes)
    unreadable = rows.with_empty_records(pd.DataFrame(read.unreadable, read.frame.index)).eq(True)
    profile, inputs, is_lost = result.training_profile(), read.inputs, unreadable.any(axis=1)
    with stopping(accept) if model else nullcontext():  # a copy of the columns is right in any unit
        read.report_unreadable()
        report_shifts(profile, frame.loc[~is_lost, list(result.picked["features"])], model and model.additive)
    inputs = list(model.inputs) if model and model.additive else inputs
    del rows, read  # they hold the whole file
    notes, ranges = {}, {name: own["quantiles"] for name, own in profile.items()}
    if model and model.additive and isinstance(link := model.additive.link, ProportionalHazards):
        title = output_title(model.additive, result.target, result.labels)
        say(" ".join([f"{title}.", *risk_sentences(link)]), stderr=True)
        inputs += [each for each in link.inputs if each.name in frame]
        ranges |= {each.name: [*link.entry_range] for each in link.inputs}
    if model and "is_rate" in result.data:
        say(f"The predictions are for one unit of {result.roles.get('exposure', 'exposure')}.", stderr=True)
    if (model or is_lost.any()) and has_odd_rows(marks := row_notes(frame, inputs, ranges, unreadable)):
        notes[NOTE] = marks
    added = {}
    if model:
        model.profile = None  # the rows have been compared with it
        model = model.with_cutoff(cutoff)
        added = _predictions(model, frame, predict or cutoff is not None, probabilities)
        added |= dict(model.contributions(frame).items()) if contributions else {}
        added |= dict(model.predict_range(frame).items()) if gives_range else {}
        if is_lost.any():
            added = {name: values.astype(object).mask(is_lost) for name, values in added.items()}
    for name, values in (notes | added).items():
        while name in written:
            name += "_"
        written[name] = values
    write_files(
        out.parent,
        {out.name: workbook_bytes(written) if kind == ".xlsx" else csv_parts(written, _DELIMITERS[kind])},
    )
    say(
        f"Wrote {counted(len(written), 'row')} and {counted(written.shape[1], 'column')} to {out}.",
        stderr=True,
    )


def _predictions(
    model: "FittedModel", frame: "pd.DataFrame", predicts: bool, gives_probabilities: bool
) -> dict[str, Any]:
    import pandas as pd

    from featurefront.metrics.catalog import evaluation_of
    from featurefront.tables.frames import level_name

    target, is_survival = model.target, model.target.task == "survival"
    found = model.risks(frame) if is_survival else evaluation_of(target).predictions(model, frame)
    values = target.classes[found["prediction"].to_numpy(int)] if target.class_names else found["prediction"]
    title = "predicted_log_hazard" if is_survival else f"predicted_{target.name}"
    columns = {title: _without_needless_decimals(pd.Series(values))} if predicts else {}
    if model.additive and model.additive.per_point and (predicts or gives_probabilities):
        columns["points"] = pd.Series(model.predict_points(frame))
    if not gives_probabilities:
        return columns
    if found.shape[1] == 1:
        raise InputError("This run's model gives no probabilities. They are for classes and for survival.")
    names = [f"probability_{level_name(each)}" for each in target.class_names or ()] or list(found)[1:]
    return columns | {name: found.iloc[:, place] for place, name in enumerate(names, start=1)}


def _as_written(read: "ReadRows", name: str) -> "pd.Series":
    """A code such as 02 keeps its spelling, and so does a cell that cannot be read."""
    from featurefront.tables.codes import with_codes_as_numbers

    column, cells = read.table.frame[name], read.table.written.get(name)
    if cells is None:
        is_coded = any(each.name == name and each.codes for each in read.inputs)
        return _without_needless_decimals(with_codes_as_numbers(read.frame, [name] if is_coded else [])[name])
    column = _without_needless_decimals(column)
    is_code = cells.categories.astype(str).str.fullmatch(
        r"0\d+(\.\d+)?" if column.dtype.kind in "iuf" else r"\d+(\.\d+)?"
    )
    is_kept = (is_code[cells.codes] & column.notna()) | read.unreadable.get(name, False)
    return column.astype(object).mask(is_kept, cells.astype(object)) if is_kept.any() else column


def _without_needless_decimals(column: "pd.Series") -> "pd.Series":
    if column.dtype == "category" and column.cat.categories.dtype.kind == "f":
        column = column.astype(float)
    observed = column.dropna()
    is_whole = column.dtype.kind == "f" and ((observed % 1 == 0) & (observed.abs() < 2**53)).all()
    return column.astype("Int64") if is_whole else column
