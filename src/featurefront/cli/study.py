"""featurefront study"""

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from featurefront.cli.reading import TARGET_HELP, Reading, for_training, read, reads_tables
from featurefront.cli.scheduler import Scheduler, connected
from featurefront.findings.notices import stopping
from featurefront.messages import InputError, check_choice, listed, suggestion
from featurefront.terminal import say

if TYPE_CHECKING:
    from featurefront.study import Contender

_TABLES_HELP = (
    "Files, or names of UCI tables: va, hungarian, hepatitis, primary-tumor, switzerland, arrhythmia. "
    "With none, the runs stored in --out are compared again."
)
_ALGORITHM_HELP = (
    "Repeatable. Settings of its own follow commas, as in two=nsga3,objectives=error+n_features or "
    "long=nsga3,evaluations=100000.  [default: nsga2, spea2, ibea, knea and nsga3]"
)
_SETTINGS: dict[str, tuple[str, Any]] = {
    "evaluations": ("max_evaluations", int),
    "objectives": ("objectives", lambda text: text.split("+")),
    "scale-n-features": ("scale_n_features", {"yes": True, "no": False}.__getitem__),
    "population-size": ("population_size", int),
    "threshold": ("threshold", float),
}


@reads_tables
def study(
    *,
    tables: Annotated[list[str] | None, Argument(metavar="TABLE", help=_TABLES_HELP)] = None,
    paper: Annotated[
        bool,
        Option(
            "--paper",
            help="The experiment of Xue et al.: six tables, five algorithms, 30 seeds and 100,000 "
            "evaluations. Other options change its parts.",
        ),
    ] = False,
    data: Annotated[
        Path | None, Option(metavar="DIR", help="The folder of the UCI files.  [default: download them]")
    ] = None,
    target: Annotated[
        list[str] | None, Option(metavar="[FILE=]COLUMN", help=f"{TARGET_HELP} Repeatable.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="[TABLE=]COLUMN", help="A column that no search may use. Repeatable."),
    ] = None,
    accept: Annotated[list[str] | None, Option(metavar="CODE", help="A stop to pass. Repeatable.")] = None,
    algorithm: Annotated[list[str] | None, Option(metavar="[LABEL=]NAME", help=_ALGORITHM_HELP)] = None,
    seeds: Annotated[
        str | None, Option(metavar="N|FIRST-LAST", help="How many splits, or which.  [default: 10]")
    ] = None,
    evaluations: Annotated[
        int | None, Option(min=1, help="The budget of a run.  [default: each algorithm's own]")
    ] = None,
    max_rows: Annotated[
        int | None, Option(min=1, help="Cut taller tables to a stratified sample of this many rows.")
    ] = None,
    impute_first: Annotated[
        bool, Option("--impute-first", help="Scale and impute before the split, as the paper did.")
    ] = False,
    scale_n_features: Annotated[
        bool, Option(help="Whether algorithms see the size as a share, or as a plain count.")
    ] = True,
    cv: Annotated[int, Option(help="The number of folds.")] = 10,
    n_neighbors: Annotated[int, Option(help="The k of k-NN.")] = 5,
    exact: Annotated[bool, Option(help="Whether to enumerate the small tables, as IGD's reference.")] = True,
    front: Annotated[
        str, Option(metavar="population|all", help="Compare final populations, or all that was scored.")
    ] = "population",
    baseline: Annotated[
        str | None,
        Option(metavar="LABEL", help="Test the others against it.  [default: nsga3, or the first]"),
    ] = None,
    jobs: Annotated[int, Option(help="The number of cores to use; -1 is all.")] = -1,
    scheduler: Scheduler = None,
    out: Annotated[
        Path, Option(metavar="DIR", help="Store runs, tables and figures here, and resume from here.")
    ] = Path("featurefront-study"),
    as_json: Annotated[bool, Option("--json", help="Print the results as JSON.")] = False,
    reading: Reading,
) -> None:
    """Compare algorithms over tables and seeds."""
    from featurefront.compiling import announcing_compilation
    from featurefront.store.files import json_text, locked
    from featurefront.study import load_study, run_study
    from featurefront.study.contenders import PAPER_ALGORITHMS
    from featurefront.study.showing import show_study
    from featurefront.study.uci import UCI_TABLES

    if tables or paper:
        names = _names(tables or list(UCI_TABLES))
        with connected(scheduler), announcing_compilation(), stopping(accept):
            result = run_study(
                _read_tables(names, target or [], reading, out),
                _contenders(algorithm) if algorithm else PAPER_ALGORITHMS,
                seeds=_seeds(seeds or ("30" if paper else "10")),
                max_evaluations=evaluations or (100_000 if paper else None),
                folder=out,
                data=data,
                exclude=_by_table(exclude or [], names),
                accept=accept,
                max_rows=max_rows,
                impute_first=impute_first,
                scale_n_features=scale_n_features,
                cv=cv,
                n_neighbors=n_neighbors,
                exact=exact,
                front=front,
                baseline=baseline,
                n_jobs=jobs,
                verbose=True,
            )
    else:
        is_default = (impute_first, scale_n_features, cv, n_neighbors, exact) == (False, True, 10, 5, True)
        asks_for_runs = any((data, target, exclude, seeds, evaluations, max_rows)) or not is_default
        if asks_for_runs or not (out.expanduser() / "study.json").exists():
            raise InputError(
                "Name the tables to study, or give --paper. To compare stored runs again, give their folder "
                "as --out, with at most --algorithm, --front and --baseline."
            )
        with locked(out.expanduser()):
            result = load_study(out, front=front, baseline=baseline, algorithms=algorithm or None)
            result.save(out)
    if as_json:
        print(json_text(result.to_json()), end="")
    else:
        show_study(result)
    say(f"All the tables and figures are in {out / 'report.md'}.", stderr=True)


def _names(tables: list[str]) -> dict[str, str]:
    """Each table as it was typed, under its name in the study.

    >>> _names(["data/horse.csv.gz", "a/x.csv", "b/x.csv", "va"])
    {'horse': 'data/horse.csv.gz', 'a/x.csv': 'a/x.csv', 'b/x.csv': 'b/x.csv', 'va': 'va'}
    """
    from featurefront.study.contenders import check_labels

    stems = [Path(table.removesuffix(".gz")).stem for table in tables]
    names = [stem if stems.count(stem) == 1 else table for stem, table in zip(stems, tables, strict=True)]
    check_labels("table", names)
    return dict(zip(names, tables, strict=True))


def _by_table(declarations: list[str], names: dict[str, str], shared: bool = True) -> dict[str, list[str]]:
    """The columns declared for each table: its own, and then those declared for all."""
    own: dict[str, list[str]] = {name: [] for name in names}
    for_all = []
    for declaration in declarations:
        table, _, column = declaration.partition("=")
        owners = [
            name for name, typed in names.items() if column and table in (name, typed, Path(typed).name)
        ]
        for name in owners:
            own[name].append(column)
        if not owners:
            for_all.append(declaration)
    return {name: columns + for_all if shared or not columns else columns for name, columns in own.items()}


def _read_tables(names: dict[str, str], targets: list[str], reading: Reading, out: Path) -> dict[str, Any]:
    from featurefront.study.outputs import check_not_written
    from featurefront.study.tables import prefixing_messages
    from featurefront.study.uci import UCI_TABLES
    from featurefront.workflow.roles import split_target

    files = {name: typed for name, typed in names.items() if typed not in UCI_TABLES}
    if not files and (targets or any(value not in (None, False, {}) for value in reading.values())):
        raise InputError(
            "--target and the reading options are for files. A UCI table is read in one way only."
        )
    tables: dict[str, Any] = dict(names)
    for name, columns in _by_table(targets, files, shared=False).items():
        file = Path(files[name]).expanduser()
        if not file.exists():
            raise InputError(
                f"{files[name]!r} is neither a file nor one of the UCI tables {listed(UCI_TABLES)}."
                + suggestion(files[name], UCI_TABLES)
            )
        check_not_written(file, out.expanduser())
        if len(columns) != 1:
            raise InputError(
                f"{file} needs one target, and has {listed(columns) or 'none'}. Give --target COLUMN for all "
                f"files, or --target {shlex.quote(f'{name}=COLUMN')} for this one."
            )
        with prefixing_messages(f"Table {name!r}"):
            tables[name] = split_target(read(file, for_training(reading), columns[0]).frame, columns[0])
    return tables


def _contenders(declarations: list[str]) -> dict[str, "Contender"]:
    from featurefront.study import Contender
    from featurefront.study.contenders import check_labels

    labels, contenders = [], []
    for declaration in declarations:
        head, *settings = declaration.split(",")
        label, _, name = head.rpartition("=")
        labels.append(label or declaration)
        contenders.append(Contender(name, **dict(map(_setting, settings))))
    check_labels("algorithm", labels)
    return dict(zip(labels, contenders, strict=True))


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    check_choice("A setting after a comma in --algorithm", name, _SETTINGS)
    parameter, parse = _SETTINGS[name]
    try:
        return parameter, parse(value)
    except (ValueError, KeyError) as error:
        wanted = {int: "a whole number", float: "a number"}.get(parse, "yes or no")
        raise InputError(f"{name} in --algorithm must be {wanted}; got {value!r}.") from error


def _seeds(text: str) -> int | range:
    match = re.fullmatch(r"([0-9]{1,10})(?:-([0-9]{1,10}))?", text)
    if not match or (match[2] and int(match[2]) < int(match[1])):
        raise InputError(f"--seeds must be a count such as 30, or a range such as 10-19; got {text!r}.")
    return range(int(match[1]), int(match[2]) + 1) if match[2] else int(match[1])
