"""featurefront select"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from featurefront.cli.genetic_options import genetic_options
from featurefront.cli.grouping import option_group
from featurefront.cli.problem_options import Options, scoring_options, subset_options
from featurefront.cli.reading import TARGET_HELP, Reading, reads_tables
from featurefront.cli.run_options import RunOptions, run_options
from featurefront.messages import InputError

if TYPE_CHECKING:
    from featurefront.workflow.plan import Plan


def search_options(
    algorithm: Annotated[
        str,
        Option(
            metavar="NAME",
            help="auto, exhaustive, memetic, beam, racing, nsga3, nsga2, spea2, ibea, knea, daea, sparseea, "
            "ga, forward, backward, floating_forward, floating_backward or branch_and_bound.",
        ),
    ] = "auto",
    evaluations: Annotated[
        int | None, Option(min=1, help="The budget of subsets to score, repeats included.")
    ] = None,
    max_time: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop a search after this long.")
    ] = None,
    patience: Annotated[
        int | None, Option(help="Stop after this many evaluations without a change in the front.")
    ] = None,
    population_size: Annotated[int | None, Option(help="Members of an evolutionary search.")] = None,
    threshold: Annotated[
        float | None, Option(help="A real gene at or above it selects its feature.  [default: 0.6]")
    ] = None,
    scale_n_features: Annotated[
        bool | None,
        Option(
            "--scale-n-features/--no-scale-n-features", help="Whether algorithms see the size as a share."
        ),
    ] = None,
    pick: Annotated[
        str | None,
        Option(metavar="RULE", help="auto, best, knee, one_se, sufficient or stable.  [default: auto]"),
    ] = None,
    max_rows: Annotated[
        str | None,
        Option(
            metavar="N|all",
            help="Search a taller table on a sample of this many rows.  [default: 5000, unless it can be "
            "enumerated]",
        ),
    ] = None,
) -> Options:
    given = {name: value for name, value in locals().items() if value is not None and name != "evaluations"}
    if max_rows not in (None, "auto"):
        if not (max_rows == "all" or str(max_rows).isdecimal()):
            raise InputError(f"--max-rows takes a whole number, or all; got {max_rows!r}.")
        given["max_rows"] = None if max_rows == "all" else int(str(max_rows))
    return given | {"max_evaluations": evaluations}


@reads_tables
@option_group("search", search_options)
@option_group("genetic", genetic_options)
@option_group("scoring", scoring_options)
@option_group("subsets", subset_options)
@option_group("run", run_options)
def select(
    *,
    file: Annotated[Path, Argument(help="The table.", readable=False)],
    target: Annotated[str, Option(metavar="COLUMN", help=TARGET_HELP)],
    run: RunOptions,
    subsets: Options,
    search: Options,
    genetic: Options,
    scoring: Options,
    reading: Reading,
) -> None:
    """Search the trade-off between error, number of features and missingness, and recommend a subset."""
    from featurefront.cli.running import run_on_file

    if search["algorithm"] == "ga" and subsets["objective"]:
        raise InputError("--objective does not go with --algorithm ga. Give --fitness-weight instead.")

    def build(y: Any, resolved: Options, columns: list[str]) -> tuple["Plan", Any]:
        return _plan(resolved | scoring | search | run.parameters, genetic), y

    run_on_file(file, target, reading, run, run.roles, subsets, build)


def _plan(parameters: Options, genetic: Options) -> "Plan":
    from featurefront.estimators.genetic import GeneticSelector
    from featurefront.estimators.pareto import ParetoSelector

    if parameters["algorithm"] != "ga":
        _refuse(list(genetic), "is for --algorithm ga only")
        return ParetoSelector(**parameters).plan()
    unused = [name for name in ("pick", "threshold", "scale_n_features") if name in parameters]
    _refuse(unused, "does not go with --algorithm ga, which picks by its fitness")
    del parameters["algorithm"], parameters["objectives"]
    return GeneticSelector(**parameters, **genetic).plan()


def _refuse(parameters: Sequence[str], why: str) -> None:
    if parameters:
        raise InputError(f"--{parameters[0].replace('_', '-').replace('weights', 'weight')} {why}.")
