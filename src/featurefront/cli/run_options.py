"""The options of a run that `select` and `fit` share."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from featurefront.cli.problem_options import Options
from featurefront.cli.scheduler import Scheduler
from featurefront.messages import InputError, check_count

Accept = Annotated[
    list[str] | None, Option(metavar="CODE", help="Go on past the stop with this code. Repeatable.")
]
Censored = Annotated[
    list[str] | None,
    Option(
        metavar="VALUE",
        help="A value of the event column that is censoring, and does not compete. Repeatable.",
    ),
]
Event = Annotated[
    str | None, Option(metavar="COLUMN[=VALUE]", help="The event, if it is coded otherwise here.")
]
Exposure = Annotated[
    str | None, Option(metavar="COLUMN", help="For a model of rates, if it has another name here.")
]
Labels = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="A table of columns and what to call them, with their units.", readable=False
    ),
]
Absent = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A column that is not collected here: the others stand in. Repeatable."),
]
GapPrice = Annotated[
    float | None,
    Option(
        metavar="P",
        help="What all rows being incomplete is worth in the main metric; 0 ignores gaps.  [default: 0.05 of "
        "AUC, R² or C; 0.08 of error]",
    ),
]
Resamples = Annotated[
    int,
    Option(
        metavar="N",
        show_default=False,
        help="Measure stability on N halves of the rows, say 200. It is slow.",
    ),
]


class RunOptions(NamedTuple):
    roles: dict[str, str | None]  # the columns that describe rows, under the names of `fit`'s arguments
    parameters: Options
    limits: dict[str, float]  # of the pick
    estimates: bool
    resamples: int
    out: Path | None
    overwrite: bool
    resume: bool
    keeps_data: bool | None  # None stores no rows, but leaves those of a finished run
    labels: Path | None
    writes_report: bool
    as_json: bool
    scheduler: str | None


def run_options(
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Rows that agree in it, such as a patient's, share a fold.")
    ] = None,
    order: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="Dates or numbers: every split then tests on later rows. Where dates are ambiguous, add "
            "=day-first, =month-first or =year-first.",
        ),
    ] = None,
    max_missing: Annotated[
        float | None, Option(help="Pick a subset with at most this share of the table's gaps.")
    ] = None,
    max_cost: Annotated[float | None, Option(help="Pick one with at most this cost.")] = None,
    max_incomplete_rows: Annotated[
        float | None, Option(help="Pick one with a gap in at most this share of the rows.")
    ] = None,
    gap_price: GapPrice = None,
    accept: Accept = None,
    estimate: Annotated[
        bool, Option(help="Whether to estimate the performance on new rows, by five more searches.")
    ] = True,
    resamples: Resamples = 0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the result and its report in this folder.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a run that is stored there.")] = False,
    resume: Annotated[bool, Option("--resume", help="Go on with a run that was cut short there.")] = False,
    data: Annotated[
        bool | None,
        Option(
            "--data/--no-data",
            help="Whether to store the training rows, so that the run needs its file no more.  [default: no]",
        ),
    ] = None,
    labels: Labels = None,
    report: Annotated[bool, Option(help="Whether to store the report too.")] = True,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    seed: Annotated[int, Option(help="One seed gives one result.")] = 0,
    jobs: Annotated[int, Option(help="The number of cores to use; -1 is all.")] = -1,
    scheduler: Scheduler = None,
) -> RunOptions:
    if resume and (overwrite or not out):
        raise InputError("--resume needs the run's folder as --out, and does not go with --overwrite.")
    if resamples and not estimate:
        raise InputError("--resamples is a part of the estimate, so it does not go with --no-estimate.")
    check_count("--resamples", resamples, least=2 if resamples else 0)
    parameters: Options = {"n_jobs": jobs, "random_state": seed, "verbose": True, "accept": accept or None}
    parameters["gap_price"] = gap_price
    limits = {"max_missing": max_missing, "max_cost": max_cost, "max_incomplete_rows": max_incomplete_rows}
    return RunOptions(
        {"groups": group, "order": order},
        parameters,
        {name: most for name, most in limits.items() if most is not None},
        estimate,
        resamples,
        out,
        overwrite,
        resume,
        data,
        labels,
        report,
        as_json,
        scheduler,
    )
