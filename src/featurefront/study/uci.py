"""The six UCI tables of Xue, Tang, Xu, Liang and Neri, by name."""

import os
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pooch

from featurefront.messages import InputError, check_choice

_ADDRESS = "https://archive.ics.uci.edu/ml/machine-learning-databases"


class UciTable(NamedTuple):
    path: str  # below the repository's address
    sha256: str
    columns: list[str]
    target: str
    credit: str


def _arrhythmia_columns() -> list[str]:
    channels = ["DI", "DII", "DIII", "AVR", "AVL", "AVF", "V1", "V2", "V3", "V4", "V5", "V6"]
    shapes = [
        *(f"{wave} width" for wave in ("Q", "R", "S", "R'", "S'")),
        "intrinsic deflections",
        *(f"{form} {wave}" for wave in "RPT" for form in ("ragged", "diphasic")),
    ]
    heights = [
        *(f"{wave} amplitude" for wave in ("JJ", "Q", "R", "S", "R'", "S'", "P", "T")),
        "QRSA",
        "QRSTA",
    ]
    return [
        *("age", "sex", "height", "weight", "QRS duration"),
        *(f"{span} interval" for span in ("P-R", "Q-T", "T", "P")),
        *(f"{wave} angle" for wave in ("QRS", "T", "P", "QRST", "J")),
        "heart rate",
        *(f"{channel} {measure}" for part in (shapes, heights) for channel in channels for measure in part),
        "class",
    ]


def _heart_disease(clinic: str, sha256: str) -> UciTable:
    columns = "age,sex,cp,trestbps,chol,fbs,restecg,thalach,exang,oldpeak,slope,ca,thal,num"
    credit = "Janosi, Steinbrunn, Pfisterer and Detrano (1989), Heart Disease, UCI, doi:10.24432/C52P4X"
    return UciTable(f"heart-disease/processed.{clinic}.data", sha256, columns.split(","), "num", credit)


_HEPATITIS = (
    "class,age,sex,steroid,antivirals,fatigue,malaise,anorexia,liver big,liver firm,spleen palpable,"
    "spiders,ascites,varices,bilirubin,alk phosphate,sgot,albumin,protime,histology"
)
_PRIMARY_TUMOR = (
    "class,age,sex,histologic-type,degree-of-diffe,bone,bone-marrow,lung,pleura,peritoneum,liver,brain,"
    "skin,neck,supraclavicular,axillar,mediastinum,abdominal"
)

# In the paper's order, DS1 to DS6.
UCI_TABLES = {
    "va": _heart_disease("va", "e7c93d8d0d2acdadfa4c5e8de768e2191e7f618b952e29623f1f0d5949ff6b8f"),
    "hungarian": _heart_disease(
        "hungarian", "d1ad108f785768cd3d7e82dc522e6f5a61eea93cccfb3a46ee8076f73fc3d796"
    ),
    "hepatitis": UciTable(
        "hepatitis/hepatitis.data",
        "9971f9d18abb4fc9dd6749eefb0f864b36fa7bdd59f54188c0b148a5c28214bc",
        _HEPATITIS.split(","),
        "class",
        "Gong and Cestnik (1988), Hepatitis, UCI, doi:10.24432/C5Q59J",
    ),
    "primary-tumor": UciTable(
        "primary-tumor/primary-tumor.data",
        "2f36110bdd06932bc99c1d3bbeca6de6d31b0f731624d37322750ad834f1f8ea",
        _PRIMARY_TUMOR.split(","),
        "class",
        "Zwitter and Soklic (1987), Institute of Oncology, Ljubljana, Primary Tumor, UCI, "
        "doi:10.24432/C5WK5Q",
    ),
    "switzerland": _heart_disease(
        "switzerland", "834a405ccf5b66ab4056bb77794adc8df0b7125186454c0a1d002d33c6c3b314"
    ),
    "arrhythmia": UciTable(
        "arrhythmia/arrhythmia.data",
        "a7f0f4ca289a4c58b5ed85a9adb793189acd38425828ce3dfbb70adb45f30169",
        _arrhythmia_columns(),
        "class",
        "Guvenir, Acar, Muderrisoglu and Quinlan (1997), Arrhythmia, UCI, doi:10.24432/C5BS32",
    ),
}


def load_uci(name: str, folder: str | PathLike[str] | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the target of a UCI table. Its donors' credit is in `X.attrs["credit"]`.

    Parameters
    ----------
    name : {"va", "hungarian", "hepatitis", "primary-tumor", "switzerland", "arrhythmia"}
    folder
        Holds the file, under UCI's name for it. Without a folder the file is downloaded, once, to the
        user's cache. Either way its SHA-256 is checked.
    """
    check_choice("A UCI table's name", name, UCI_TABLES)
    table = UCI_TABLES[name]
    file = _downloaded(table) if folder is None else _found(table, Path(folder).expanduser())
    X = pd.read_csv(file, names=table.columns, na_values="?")
    y = X.pop(table.target)
    X.attrs["credit"] = f"{table.credit}; CC BY 4.0"
    return X, y


def _address(table: UciTable) -> str:
    return f"{os.environ.get('FEATUREFRONT_UCI_URL', _ADDRESS).rstrip('/')}/{table.path}"


def _found(table: UciTable, folder: Path) -> Path:
    file = folder / Path(table.path).name
    try:
        sha256 = pooch.file_hash(str(file))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Get it from {_address(table)}.") from error
    if sha256 != table.sha256:
        raise InputError(
            f"{file} is not the UCI file: its SHA-256 is {sha256}, not {table.sha256}. Get it from "
            f"{_address(table)}, or study this copy as a table of your own, with its target named."
        )
    return file


def _downloaded(table: UciTable) -> Path:
    cache, name = pooch.os_cache("featurefront"), Path(table.path).name
    try:
        return Path(pooch.retrieve(_address(table), table.sha256, name, cache))
    except (OSError, ValueError) as error:
        cause = "what came has the wrong SHA-256" if "SHA256" in str(error) else type(error).__name__
        raise InputError(
            f"Cannot download {_address(table)} ({cause}). Put the file {name} in {cache}, or in a folder "
            "that you name with --data (in Python, data= of run_study or folder= of load_uci)."
        ) from error
