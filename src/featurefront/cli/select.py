"""featurefront select"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from featurefront.cli.reading import TARGET_HELP, Reading, read, reads_tables, split_target
from featurefront.terminal import say


@reads_tables
def select(
    *,
    file: Annotated[Path, Argument(help="The table.", readable=False)],
    target: Annotated[str, Option(metavar="COLUMN", help=TARGET_HELP)],
    algorithm: Annotated[str, Option(metavar="NAME", help="auto or nsga3.")] = "auto",
    evaluations: Annotated[
        int | None, Option(min=1, help="The budget of subsets to score, repeats included.")
    ] = None,
    max_time: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop the search after this long.")
    ] = None,
    population_size: Annotated[int, Option(help="Members of an evolutionary search.")] = 100,
    threshold: Annotated[float, Option(help="A gene at or above it selects its feature.")] = 0.6,
    cv: Annotated[int, Option(help="The number of folds.")] = 10,
    n_neighbors: Annotated[int, Option(help="The k of k-NN.")] = 5,
    seed: Annotated[int, Option(help="One seed gives one result.")] = 0,
    jobs: Annotated[int, Option(help="The number of cores to use; -1 is all.")] = -1,
    out: Annotated[Path | None, Option(metavar="DIR", help="Store the result in this folder.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a run that is stored there.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    reading: Reading,
) -> None:
    """Search the trade-off between error, number of features and missingness, and pick a subset."""
    from featurefront.cli.showing import show_result
    from featurefront.results.files import check_room, json_text
    from featurefront.results.storage import RUN_FILES
    from featurefront.selectors.pareto import ParetoSelector

    X, y = split_target(read(file, reading).frame, target)
    if out:
        check_room(out.expanduser(), RUN_FILES, overwrite)
    selector = ParetoSelector(
        algorithm=algorithm,
        cv=cv,
        n_neighbors=n_neighbors,
        max_evaluations=evaluations,
        max_time=max_time,
        population_size=population_size,
        threshold=threshold,
        n_jobs=jobs,
        random_state=seed,
        verbose=True,
    ).fit(X, y)
    if as_json:
        print(json_text(selector.result_.to_json()), end="")
    else:
        show_result(selector.result_)
    if out:
        selector.save(out, overwrite=overwrite)
        say(f"Stored the result in {out}.", stderr=True)
