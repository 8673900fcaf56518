"""featurefront select"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from featurefront.cli.grouping import option_group
from featurefront.cli.problem_options import Options, scoring_options, subset_options, subset_parameters
from featurefront.cli.reading import TARGET_HELP, Reading, read, reads_tables, split_target
from featurefront.messages import InputError, noticing
from featurefront.terminal import say

if TYPE_CHECKING:
    from featurefront.results.result import Result


def _search_options(
    algorithm: Annotated[
        str,
        Option(
            metavar="NAME",
            help="auto, exhaustive, memetic, nsga3, nsga2, spea2, ibea, knea, daea, sparseea, ga, forward, "
            "backward, floating_forward, floating_backward or branch_and_bound.",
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
        str | None, Option(metavar="RULE", help="auto, best, knee, one_se or stable.  [default: auto]")
    ] = None,
) -> Options:
    given = {name: value for name, value in locals().items() if value is not None and name != "evaluations"}
    return given | {"max_evaluations": evaluations}


@reads_tables
@option_group("search", _search_options)
@option_group("scoring", scoring_options)
@option_group("subsets", subset_options)
def select(
    *,
    file: Annotated[Path, Argument(help="The table.", readable=False)],
    target: Annotated[str, Option(metavar="COLUMN", help=TARGET_HELP)],
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Rows that agree in it, such as a patient's, share a fold.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Store the result in this folder.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a run that is stored there.")] = False,
    data: Annotated[
        bool, Option("--data/--no-data", help="Whether to store the training rows, which predictions need.")
    ] = True,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    seed: Annotated[int, Option(help="One seed gives one result.")] = 0,
    jobs: Annotated[int, Option(help="The number of cores to use; -1 is all.")] = -1,
    subsets: Options,
    search: Options,
    scoring: Options,
    reading: Reading,
) -> None:
    """Search the trade-off between error, number of features and missingness, and pick a subset."""
    from featurefront.cli.showing import print_result
    from featurefront.selectors.pareto import ParetoSelector
    from featurefront.tables.reading import find_column

    if out:
        _check_out(out.expanduser(), file.expanduser(), overwrite)
    with noticing() as notices:
        table = read(file, reading)
        X, y = split_target(table.frame, target)
    columns = list(table.frame.columns)
    parameters = subset_parameters(subsets, columns, str(y.name), group)
    groups = X[find_column(columns, group)] if group else None
    selector = ParetoSelector(**parameters, **scoring, **search, n_jobs=jobs, random_state=seed, verbose=True)
    result = selector.fit(X, y, groups).complete_result(data)
    how: Options = {"file": file.name, "columns": columns, "how": table.how}
    how["declarations"] = table.declarations(result.columns_in_use())
    result = replace(result, reading=how, notices=[*notices, *result.notices])
    print_result(result, as_json)
    if out:
        _store(result, out, overwrite)


def _check_out(out: Path, file: Path, overwrite: bool) -> None:
    from featurefront.results.files import check_room
    from featurefront.results.storage import RUN_FILES

    if file.resolve() in [(out / name).resolve() for name in RUN_FILES]:
        raise InputError(
            f"A run stored in {out} would replace the input, {file.name}. Choose another folder."
        )
    check_room(out, RUN_FILES, overwrite)


def _store(result: "Result", out: Path, overwrite: bool) -> None:
    from featurefront.results.storage import ROWS_FILE, save_result

    save_result(result, out, overwrite)
    say(f"Stored the result in {out}.", stderr=True)
    if result.training_rows:
        say(
            f"{ROWS_FILE} there holds the training rows of the columns on the front and in the pick, which "
            "may be confidential. --no-data leaves them out.",
            stderr=True,
        )
