"""Compiling and caching, in fresh processes that import a copy of the package."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from neighbors.cases import check_drawn_table
from numba import njit

import featurefront
from featurefront.compiling import announcing_compilation

SCRIPT = """
import json
from featurefront.compiling import announcing_compilation
from featurefront.learners import simd
from featurefront.learners.neighbors import kernel
from neighbors.cases import COLUMNS, check_drawn_table, check_tall_table

announcements = []
with announcing_compilation(lambda: announcements.append(len(kernel.vote.signatures))):
    for seed, kind in enumerate(COLUMNS):
        for k in 1, 5, 40:
            check_drawn_table(seed, [kind, kind, "grid", "binary", kind], 50 + seed, 6, k)
        check_tall_table(seed, [kind, "smooth"] * 3, 500, 1)
stats = kernel.vote.stats
print(json.dumps({
    "file": kernel.__file__,
    "announcements": announcements,
    "lanes": simd.LANES,
    "cache": stats.cache_path,
    "loaded": sum(stats.cache_hits.values()),
    "compiled": sum(stats.cache_misses.values()),
}))
"""


def run(package, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment["PYTHONPATH"] = os.pathsep.join([str(package.parent), str(Path(__file__).parents[1])])
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, env=environment | variables, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    report = json.loads(done.stdout)
    assert Path(report["file"]).is_relative_to(package)
    return report


@pytest.fixture
def package(tmp_path):
    check_drawn_table(0, ["grid"], 10, 2, 1)  # the copy then starts with a cache, which saves a compilation
    return Path(shutil.copytree(Path(featurefront.__file__).parent, tmp_path / "featurefront"))


@pytest.mark.slow
def test_code_is_cached_until_a_module_that_it_uses_changes(package):
    run(package)
    second = run(package)
    assert (second["loaded"], second["compiled"], second["announcements"]) == (1, 0, [])

    blocks = package / "learners/neighbors/blocks.py"
    blocks.write_text(blocks.read_text() + "# A later release.\n")
    upgraded = run(package)
    assert (upgraded["loaded"], upgraded["compiled"]) == (0, 1)
    assert upgraded["announcements"] == [0]  # once, while nothing was compiled yet


@pytest.mark.skipif(sys.platform == "win32", reason="the user's cache folder is not set by a variable")
@pytest.mark.slow
def test_generic_processor_with_nowhere_to_write(package):
    # Permissions do not stop root, but nobody can make a folder where a file is.
    obstacle = package / "learners/neighbors" / "__pycache__"
    shutil.rmtree(obstacle, ignore_errors=True)
    obstacle.touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(obstacle))
    report = run(package, NUMBA_CPU_NAME="generic", **folders)
    assert (report["lanes"], report["cache"], report["compiled"]) == (8, None, 1)


def test_compilation_is_announced_from_any_thread_but_only_inside_the_block():
    said = []
    with announcing_compilation(lambda: said.append("left")):
        pass
    with announcing_compilation(lambda: said.append("open")), ThreadPoolExecutor(1) as pool:
        assert pool.submit(njit(lambda: 1)).result() == 1
    assert said == ["open"]
