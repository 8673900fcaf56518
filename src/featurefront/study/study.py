"""A finished study, which can be saved and loaded."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, as_list, check_choice
from featurefront.store.files import check_room, locked
from featurefront.study.analysis import Comparison
from featurefront.study.folder import Folder
from featurefront.study.outputs import OUTPUTS, write_outputs


class Study(Comparison):
    """What `run_study` and `load_study` return.

    Attributes
    ----------
    runs : DataFrame
        A row for each table, seed and algorithm, with its indicators and times.
    summary : DataFrame
        A row for each indicator, table and algorithm: mean, standard deviation, rank, and the tests
        against the baseline. A mark of "+" means that the baseline is better.
    mean_ranks : DataFrame
        A row for each indicator and a column for each algorithm; 1 is the best.
    tables : DataFrame
        The size and the missing cells of each table.
    curves : DataFrame
        The training HV of all scored so far, against evaluations and seconds, for each run.
    front, baseline : str
    """

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the report, the tables and the figures. In a study's own folder they replace earlier ones."""
        path = Path(folder).expanduser()
        with locked(path):
            check_room(path, OUTPUTS, overwrite or (path / "study.json").exists())
            write_outputs(self, path)


def load_study(
    folder: str | PathLike[str],
    *,
    front: str = "population",
    baseline: str | None = None,
    tables: Iterable[str] | None = None,
    algorithms: Iterable[str] | None = None,
) -> Study:
    """Compare the runs stored in a folder, or those of some of its `tables` and `algorithms`.

    Nothing is run. On each table, only the seeds that all its algorithms have finished are compared.
    """
    stored = Folder.read(Path(folder).expanduser())
    names = _chosen("table", tables, stored.plan.tables)
    labels = _chosen("algorithm", algorithms, stored.plan.algorithms)
    keys = {key for key in stored.runs if key.table in names and key.algorithm in labels}
    rivals = {name: {key.algorithm for key in keys if key.table == name} for name in names}
    paired = {key for key in keys if all(key._replace(algorithm=each) in keys for each in rivals[key.table])}
    if not paired:
        raise InputError(
            f"{folder} has no split on which every algorithm has finished. Start the study again."
        )
    if unpaired := keys - paired:
        notify(Finding("unpaired_runs", facts={"count": len(unpaired)}))
    runs = {key: run for key, run in stored.runs.items() if key in paired or key.algorithm is None}
    return Study(stored.plan.narrowed(paired), runs, front, baseline)


def _chosen(noun: str, asked: Iterable[str] | None, known: Iterable[str]) -> list[str]:
    chosen = list(known) if asked is None else as_list(asked)
    for name in chosen:
        check_choice(f"A stored {noun}", name, known)
    return chosen
