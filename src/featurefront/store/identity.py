"""Whether a stored run is the one that is asked for."""

from pathlib import Path

from featurefront.data.data import Data
from featurefront.messages import InputError
from featurefront.results.records import Identity, Settings
from featurefront.store.upgrades import earlier_hashes
from featurefront.targets.target import USUAL


def is_same_table(stored_hash: str, data: Data) -> bool:
    return stored_hash == data.digest or stored_hash in earlier_hashes(data)


def check_same_run(folder: Path, stored: Identity, asked: Identity, data: Data) -> None:
    changes = _changes(*({"seed": each["seed"], **each["settings"]} for each in (stored, asked)))
    changes = changes or _changes(_learner_settings(stored), _learner_settings(asked))
    if not is_same_table(stored["data_hash"], data):
        changes.insert(0, "the data has changed")
    if changes:
        raise InputError(
            f"The run in {folder} cannot be resumed: {'; '.join(changes[:4])}. Use another folder, or start "
            "again with --overwrite."
        )


def _learner_settings(identity: Identity) -> Settings:
    learner = identity["learner"]
    own = {f"the learner's {name}": value for name, value in learner["settings"].items()}
    return {"the learner": learner["name"], **own}


def _changes(before: Settings, now: Settings) -> list[str]:
    return [
        f"{name} was {before.get(name)!r} and is now {now.get(name)!r}"
        for name in before | now
        if before.get(name) != now.get(name)
        and (name in before or now[name] != USUAL.get(name))  # an option that is newer than the run
        and name != "accept"  # which lets a run go on, and changes no score
    ]
