"""What a prediction, a validation or an export may never replace, whatever --overwrite says."""

from collections.abc import Iterable
from pathlib import Path

from featurefront.messages import InputError
from featurefront.results.result import Result
from featurefront.store.checkpoint import CHECKPOINT_FILE
from featurefront.store.files import check_not_input, check_room
from featurefront.store.storage import RESULT_FILE, RUN_FILES


def check_output(path: Path, result: Result, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse an input, the run's training file and any run's own files, also through a link.

    An input that is a run's folder stands for that run's files.
    """
    check_not_input([path], [each for given in inputs for each in (given, *map(given.joinpath, RUN_FILES))])
    training = result.training_path
    if training and training.exists() and path.exists() and path.samefile(training):
        raise InputError(f"{path} is the run's training file. Choose another name.")
    for place in (path, path.resolve()):
        is_in_a_run = any((place.parent / name).exists() for name in (RESULT_FILE, CHECKPOINT_FILE))
        if is_in_a_run and place.name.lower() in (*RUN_FILES, CHECKPOINT_FILE):
            raise InputError(f"{path} is one of a run's own files. Choose another name.")
        if result.reading and place.name.lower() == result.reading["file"].lower() and place.exists():
            raise InputError(f"{path} has the name of the run's training file. Choose another name.")
    check_room(path.parent, [path.name], overwrite)
