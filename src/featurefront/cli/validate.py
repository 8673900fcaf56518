"""featurefront validate"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich import box
from rich.table import Table
from typer import Argument, Option

from featurefront.cli.reading import Reading, Training, reads_tables
from featurefront.cli.run_options import Absent, Accept, Censored
from featurefront.findings.notices import noticing, stopping
from featurefront.findings.registry import in_words
from featurefront.messages import InputError
from featurefront.terminal import plain, say, show_table

if TYPE_CHECKING:
    from featurefront.estimators.validating import Validation
    from featurefront.results.records import ValidationRecord

_OF_TIMES = ("event", "censored", "entry")  # without which the outcome cannot be read


@reads_tables
def validate(
    *,
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.", readable=False)],
    file: Annotated[Path, Argument(help="New rows, with their outcome.", readable=False)],
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Repeat the metrics for each site or subgroup.")
    ] = None,
    event: Annotated[
        str | None, Option(metavar="COLUMN[=VALUE]", help="The event, if it is coded otherwise here.")
    ] = None,
    censored: Censored = None,
    exposure: Annotated[
        str | None, Option(metavar="COLUMN", help="For a model of rates, if it has another name here.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The .html page, or the figures as .json.  [default: DIR/validation-NAME.html]",
        ),
    ] = None,
    absent: Absent = None,
    accept: Accept = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file of --out.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    training: Training = None,
    reading: Reading,
) -> None:
    """Measure a run's model on new rows, and write a page about it. The model is not changed."""
    import pandas as pd

    from featurefront.cli.new_rows import NewRows
    from featurefront.estimators import validating
    from featurefront.estimators.restoring import load_result
    from featurefront.learners.fitted import IF_NOT_COLLECTED
    from featurefront.reading import find_column
    from featurefront.store.files import json_text
    from featurefront.store.storage import run_folder
    from featurefront.tables.frames import match_columns
    from featurefront.workflow.roles import column_and_value, resolve_roles, split_roles, with_censored
    from featurefront.workflow.validation import accepted_among, columns_to_judge

    result, home = load_result(folder, training=training).able_to_predict(), run_folder(folder)
    result = result.without(absent or [])
    if out:
        validating.check_file(out.expanduser(), result, overwrite, [file, folder])
    roles: Any = {role: text for role, text in result.roles.items() if role != "order"}
    roles |= {"exposure": exposure} if exposure else {}
    if result.task == "survival":
        if event or censored or "event" not in roles:
            usual = (
                f"event={result.formula['cause']}" if result.formula and result.formula["event"] else "event"
            )
            roles |= with_censored(event or roles.get("event", usual), censored)
        if result.formula and (entry := result.formula.get("entry")):
            roles["entry"] = entry
    with noticing() as notices, stopping(accept):
        rows = NewRows(file, reading, result)
        target = "time" if result.task == "survival" and not result.reading else result.target
        if target not in rows.names:
            raise InputError(
                f"{file} has no column {target!r}, the target. Without outcomes, use apply to predict."
            )
        roles = {
            role: name for role, name in roles.items() if name and (role in _OF_TIMES or name in rows.names)
        }
        by, others = (
            by and find_column(rows.names, by),
            [column_and_value(rows.names, each)[0] for each in roles.values()],
        )
        match_columns(
            pd.DataFrame(columns=rows.names),
            result.feature_names,
            True,
            result.picked["features"],
            "the model",
            IF_NOT_COLLECTED if result.formula else "",
        )
        roles = resolve_roles(rows.names, roles, target)
        read = rows.read([target, by or target, *others, *columns_to_judge(result)])
        read.report_unreadable()
        X, y, of_rows = split_roles(read.frame[read.is_readable], target, roles, result.data)
        if result.formula and result.formula.get("cause", "1") != "1":  # a model from Python
            y = y.assign(event=y["event"].map({0: "0", 1: result.formula["cause"], 2: "another cause"}))
    found = validating.validate(result, X, y, by=by, accept=accept, **of_rows)
    found.record["file"] = file.name
    found.record["accepted"] = sorted({*found.record["accepted"], *accepted_among(notices)})
    found.record["notices"][:0] = (in_words(finding.unquoted()) for finding in notices)
    try:
        if out:
            found.save(out, overwrite=overwrite)
        say(f"Wrote {out or _save_in(home, found, file)}.", stderr=True)
    finally:
        if as_json:
            print(json_text(found.to_json()), end="")
        else:
            _show(found.record)
            say(found, "bold")


def _save_in(home: Path, found: "Validation", file: Path) -> Path:
    """Under the file's name, with a number if another page has that."""
    from featurefront.store.files import write_files
    from featurefront.store.pages import free_name

    name, content = Path(file.name.removesuffix(".gz")).stem, found.page().encode()
    page = free_name(home / f"validation-{name}.html", content)
    write_files(home, {page.name: content})
    return page


def _show(record: "ValidationRecord") -> None:
    from featurefront.audit.shifts import summary_of
    from featurefront.metrics.registry import METRICS
    from featurefront.present.performance import with_span

    def table(header: list[str], rows: list[list[str]]) -> None:
        drawn = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for row in rows:
            drawn.add_row(*map(plain, row))
        show_table(drawn)
        say("")

    samples = record["training_profile"], record["profile"]
    table(
        ["column", "development", "gaps", "new rows", "gaps"],
        [
            [
                name,
                *(
                    text
                    for own in (each.get(name) for each in samples)
                    for text in ((summary_of(own), f"{own['gaps'] / own['rows']:.0%}") if own else ("", ""))
                ),
            ]
            for name in record["features"]
        ],
    )
    both = record["metrics"], record["development"]
    table(
        ["metric", "new rows (95% interval)", "development"],
        [
            [METRICS[name].title, *(with_span(each[name]) if name in each else "" for each in both)]
            for name in both[0]
        ],
    )
    if record["subgroups"]:
        names = [name for place, name in enumerate(both[0]) if place < 2 or name == "calibration_slope"]
        table(
            ["subgroup", "rows", *(METRICS[name].title for name in names)],
            [
                [
                    title,
                    f"{own['rows']:,}",
                    *(with_span(own["metrics"][name]) if name in own["metrics"] else "" for name in names),
                ]
                for title, own in record["subgroups"].items()
            ],
        )
