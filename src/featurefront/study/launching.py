"""Running a study: what is missing, on every core."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify, stopping
from featurefront.messages import InputError, check_count, counted
from featurefront.parallel import Workers, count_jobs
from featurefront.results.describing import package_versions
from featurefront.settings import as_seed
from featurefront.store.files import locked
from featurefront.study.analysis import check_view
from featurefront.study.contenders import PAPER_ALGORITHMS, Contender, as_contenders
from featurefront.study.folder import Folder
from featurefront.study.outputs import OUTPUTS
from featurefront.study.plan import Plan, Settings
from featurefront.study.running import ENUMERATION, check_table, perform
from featurefront.study.runs import Key, Run
from featurefront.study.study import Study
from featurefront.study.tables import StudyTable, as_tables
from featurefront.terminal import progress, say

_MOST_SEEDS = 1000
_Shared = tuple[dict[str, StudyTable], dict[str, Contender], Settings]  # what every run is given


def run_study(
    tables: Any,
    algorithms: Any = PAPER_ALGORITHMS,
    *,
    seeds: int | Iterable[int] = 10,
    max_evaluations: int | None = None,
    folder: str | PathLike[str] | None = None,
    data: str | PathLike[str] | None = None,
    exclude: Mapping[str, Any] | None = None,
    accept: str | Iterable[str] | None = None,
    max_rows: int | None = None,
    impute_first: bool = False,
    scale_n_features: bool = True,
    cv: int = 10,
    n_neighbors: int = 5,
    exact: bool = True,
    front: str = "population",
    baseline: str | None = None,
    n_jobs: int | None = -1,
    verbose: bool = False,
) -> Study:
    """Compare algorithms over tables and seeds. Each seed is one 70/30 split, shared by all algorithms.

    Parameters
    ----------
    tables
        Names of UCI tables, or a dict from a name to `(X, y)` or to the name of a UCI table.
    algorithms
        Names, functions or `Contender`s: a list, or a dict from a label to each.
    seeds
        A count, which means the seeds from 0 on, or the seeds themselves.
    max_evaluations
        The budget of a run. None is each algorithm's own.
    folder
        Each run is stored here as it ends, and runs that are already here are not repeated. The tables and
        figures are written here too. Without a folder nothing is stored.
    data
        The folder of the UCI files. Without one they are downloaded.
    exclude
        A dict from a table's name to columns that no search may use.
    accept
        The codes of stops to pass.
    max_rows
        A taller table is cut to a stratified sample of this many rows, drawn anew for each seed.
    impute_first
        Learn scaling and imputation from all rows, test rows too, as Xue et al. did.
    scale_n_features
        False lets the algorithms see the plain count of features.
    cv, n_neighbors
        The number of folds within the training rows, and the k of k-NN.
    exact
        Enumerate the small tables, for IGD's reference set and for the share of it that was found.
    front : {"population", "all"}
        Compare the fronts of the final populations, or of all that was scored. Both are stored.
    baseline
        The label that the others are tested against: "nsga3" if it takes part, otherwise the first.
    n_jobs
        The number of runs at a time; -1 is one for each core. With an active Dask client they go to its
        cluster instead. Neither changes a result.
    verbose
        Show progress on standard error.
    """
    contenders = as_contenders(algorithms, max_evaluations=max_evaluations, scale_n_features=scale_n_features)
    check_view(front, baseline, list(contenders))
    check_count("cv", cv, least=2)
    check_count("n_neighbors", n_neighbors)
    n_jobs = count_jobs(n_jobs)
    seeds = _as_seeds(seeds)
    settings = Settings(int(cv), int(n_neighbors), bool(impute_first))
    with stopping(accept):
        tables = as_tables(tables, data, exclude or {}, max_rows)
    is_small = {
        name: check_table(each, [*contenders.values()], seeds[0], settings) for name, each in tables.items()
    }
    plan = Plan(
        settings,
        {name: table.record() for name, table in tables.items()},
        {label: contender.record() for label, contender in contenders.items()},
        dict(package_versions()),
    )
    labels = {name: [None, *contenders] if exact and is_small[name] else [*contenders] for name in tables}
    keys = [Key(name, seed, label) for seed in seeds for name in tables for label in labels[name]]
    shared = tables, contenders, settings
    if folder is None:
        return Study(plan, _complete(keys, None, shared, n_jobs, verbose), front, baseline)
    path = Path(folder).expanduser()
    with locked(path):
        store = Folder.open(path, plan, OUTPUTS)
        study = Study(plan, _complete(keys, store, shared, n_jobs, verbose), front, baseline)
        study.save(path)
    if others := store.runs.keys() - keys:
        notify(Finding("runs_not_asked_for", facts={"count": len(others)}))
    return study


def _complete(
    keys: list[Key], store: Folder | None, shared: _Shared, n_jobs: int, verbose: bool
) -> dict[Key, Run]:
    """The runs with these keys: those that are stored, and the others, each stored as it ends."""
    runs = {key: store.runs[key] for key in keys if key in store.runs} if store else {}
    if store and runs and verbose:
        say(f"{len(runs):,} of {counted(len(keys), 'run')} are already stored in {store.path}.", stderr=True)
    tasks = [key for key in keys if key not in runs]
    workers = Workers(shared, n_jobs)
    with progress("Runs", len(tasks), verbose and bool(tasks)) as show:
        for done, (_, run) in enumerate(workers.as_completed(_perform, tasks), start=1):
            if store:
                store.add(run)
            runs[run.key] = run
            show(done)
    return runs


def _perform(shared: _Shared, key: Key) -> Run:
    tables, contenders, settings = shared
    return perform(key, tables[key.table], contenders.get(key.algorithm or "", ENUMERATION), settings)


def _as_seeds(seeds: Any) -> list[int]:
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        check_count("seeds", seeds)
        seeds = range(int(seeds))
    given = [seed for seed, _ in zip(seeds, range(_MOST_SEEDS + 1), strict=False)]
    if not all(isinstance(seed, Integral) for seed in given) or not 0 < len(set(given)) == len(given):
        raise InputError(f"seeds must be a count, or different whole numbers; got {seeds!r}.")
    if len(given) > _MOST_SEEDS:
        raise InputError(f"A study takes at most {_MOST_SEEDS:,} seeds.")
    return sorted(map(as_seed, given))
