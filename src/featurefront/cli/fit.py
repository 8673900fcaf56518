"""featurefront fit"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from featurefront.cli.grouping import option_group
from featurefront.cli.problem_options import Options, subset_options
from featurefront.cli.reading import TARGET_HELP, Reading, reading_options
from featurefront.cli.run_options import Censored, RunOptions, run_options
from featurefront.cli.select import search_options
from featurefront.messages import InputError, check_choice

if TYPE_CHECKING:
    from featurefront.workflow.plan import Plan


@option_group("reading", reading_options)
@option_group("search", search_options)
@option_group("subsets", subset_options)
@option_group("run", run_options)
def fit(
    *,
    file: Annotated[Path, Argument(help="The table.", readable=False)],
    target: Annotated[str, Option(metavar="COLUMN", help=TARGET_HELP)],
    task: Annotated[
        str | None, Option(metavar="classes|numbers", help="What the target is.  [default: by its values]")
    ] = None,
    event: Annotated[
        str | None,
        Option(metavar="COLUMN[=VALUE]", help="For survival: the event. The target is then its time."),
    ] = None,
    censored: Censored = None,
    entry: Annotated[
        str | None, Option(metavar="COLUMN", help="For survival: the time from which each row was at risk.")
    ] = None,
    horizon: Annotated[
        float | None, Option(metavar="T", help="The time at which risks are given.  [default: a round one]")
    ] = None,
    positive: Annotated[
        str | None, Option(metavar="CLASS", help="Of two classes, the one that is a case.")
    ] = None,
    cutoff: Annotated[
        float | None, Option(help="The probability from which it is predicted.  [default: 0.5]")
    ] = None,
    estimator: Annotated[
        str, Option(metavar="NAME", help="additive, linear, or a slower one such as gradient_boosting.")
    ] = "additive",
    gaps: Annotated[str, Option(metavar="flag|fill", help="Whether a gap itself may predict.")] = "flag",
    weight: Annotated[str | None, Option(metavar="COLUMN", help="Each row's sampling weight.")] = None,
    exposure: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Each row's time at risk or size: the model then gives rates."),
    ] = None,
    link: Annotated[
        str, Option(metavar="auto|identity|log", help="For numbers. With log the terms multiply.")
    ] = "auto",
    max_pairs: Annotated[
        int | None, Option(metavar="N", help="The most terms of two features.  [default: 8; for linear, 0]")
    ] = None,
    rising: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="The prediction never falls as it grows. Repeatable.")
    ] = None,
    falling: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="The prediction never rises as it grows. Repeatable.")
    ] = None,
    points: Annotated[
        int | None, Option(metavar="N", help="Make it a score in whole points, from 0 to at most N.")
    ] = None,
    scoring: Annotated[
        str | None,
        Option(metavar="NAME", help="A scikit-learn scorer, to search by cross-validation."),
    ] = None,
    cv: Annotated[int, Option(help="The number of folds of such a search.")] = 5,
    subsets: Options,
    run: RunOptions,
    search: Options,
    reading: Reading,
) -> None:
    """Fit a small model that can be read, and say how well it will do on new rows."""
    from featurefront.cli.running import run_on_file
    from featurefront.estimators.predictors import PREDICTORS
    from featurefront.workflow.roles import as_task, with_censored

    if task is not None:
        check_choice("--task", task, ["classes", "numbers"])
    if event and task:
        raise InputError("With --event the target is a time to that event, so --task does not apply.")
    for name, value in {"horizon": horizon, "censored": censored, "entry": entry}.items():
        if value is not None and not event:
            raise InputError(f"--{name} needs --event.")

    def build(y: Any, resolved: Options, columns: list[str]) -> tuple["Plan", Any]:
        own: Options = {
            "estimator": estimator,
            "gaps": gaps,
            "horizon": horizon,
            "positive": positive,
            "cutoff": cutoff,
            "scoring": scoring,
            "cv": cv,
            "link": link,
            "points": points,
            "max_pairs": max_pairs,
            "monotonic_cst": _signs(rising or [], falling or [], columns),
        }
        parameters = resolved | own | search | run.parameters
        if not subsets["objective"]:
            del parameters["objectives"]
        stated = task or ("numbers" if exposure or link != "auto" else None)
        kind, y = ("survival", y) if event else as_task(y, stated)
        return PREDICTORS[kind](**parameters).plan(), y

    roles = (
        run.roles
        | with_censored(event, censored)
        | {"sample_weight": weight, "exposure": exposure, "entry": entry}
    )
    run_on_file(file, target, reading, run, roles, subsets, build)


def _signs(rising: list[str], falling: list[str], columns: list[str]) -> dict[str, int] | None:
    from featurefront.reading import find_column

    up, down = ([find_column(columns, each) for each in given] for given in (rising, falling))
    if both := [name for name in up if name in down]:
        raise InputError(f"{both[0]!r} cannot be both --rising and --falling.")
    return dict.fromkeys(up, 1) | dict.fromkeys(down, -1) or None
