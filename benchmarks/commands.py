"""Whole commands, each in a new process: the example, enumeration, a wide table, start-up and Ctrl-C."""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from featurefront import load_result

import common

CLINIC = (Path(__file__).parents[1] / "examples/clinic.csv", "--target=readmitted")


def seconds_after_ctrl_c(folder, *arguments):
    command = [sys.executable, "-m", "featurefront", *map(str, arguments), "--out", folder]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's children would ignore it
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (folder / "checkpoint.npz").exists():
            time.sleep(0.1)
        time.sleep(3)
        process.send_signal(signal.SIGINT)
        delay = common.seconds(process.wait)
    assert process.returncode == 130
    assert load_result(folder).partial
    return delay


def rows(folder):
    data, out = common.data_folder(), ("--out", folder / "run", "--overwrite")
    yield "`--help`", common.featurefront("--help").cost
    arrhythmia = (data / "paper/arrhythmia.data", "--target=last")
    for table in (CLINIC, arrhythmia):
        common.featurefront("select", *table, "--no-estimate", "--max-time=1")  # compiles what follows
    yield "Default `select` on the example", common.featurefront("select", *CLINIC, *out).cost
    quick = ("--no-estimate", "--pick=best")
    done = common.featurefront(
        "select", data / "paper/hepatitis.data", "--target=first", "--algorithm=exhaustive", *quick
    )
    yield "Enumerating hepatitis, 524,287 subsets, `--no-estimate`", done.cost
    done = common.featurefront(
        "select", data / "more/Prostate-GE.mat", "--target=Y", "--evaluations=100000", *quick
    )
    yield "100,000 evaluations on Prostate-GE, 102 x 5,966, `--no-estimate`", done.cost
    delay = seconds_after_ctrl_c(folder / "cut", "select", *arrhythmia, "--evaluations=10000000")
    yield "From Ctrl-C to the exit, with the partial result and its report stored", f"{delay:.1f} s"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        common.print_table(["Command", "Time, peak memory"], list(rows(Path(temporary))))
