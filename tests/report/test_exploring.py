"""What misled in the page, and the commands that it prints."""

import html
import re
import shlex
from dataclasses import replace

import pytest

from featurefront import load_result
from featurefront.picking.rules import choose
from featurefront.present.report import columns, subsets
from featurefront.present.report.page import render_page


@pytest.mark.slow
@pytest.mark.parametrize("door", ["fit", "select"])
def test_every_printed_command_runs(run, table, tmp_path, door):
    table[0].assign(ill=table[1]).to_csv(file := tmp_path / "table.csv", index=False)
    run(door, file, "--target=ill", "--no-estimate", "--out", folder := tmp_path / "it's a run", report=True)
    printed = re.findall(r"<code[^>]*>(featurefront [^<]*)</code>", (folder / "report.html").read_text())
    commands = [shlex.split(html.unescape(each))[1:] for each in printed]
    assert {"pick", "assess", "validate", "apply"} <= {words[0] for words in commands}
    for words in commands[-1:] + commands[:-1]:
        assert run(*words).status == 0, words
    assert (folder / "model.html").exists() == (door == "fit")
    assert (folder / "figures/front.png").exists()  # drawn again after the pick


def test_a_star_bears_a_recommended_name(result):
    tied = replace(
        result,
        picked=result.picked | {"features": ("d",)},
        estimate=None,
        resampling=result.resampling | {"frequency": {"a": 0.9, "d": 0.9}},
    )
    assert [label.text for label in columns.frequency_panel(tied).labels] == ["d +1"]


def test_the_map_says_what_a_row_hides(vast):
    grid = subsets.subsets_grid(vast)
    for name, cells in zip(grid.rows, grid.cells, strict=True):
        size, *hidden = map(int, re.findall(r"\d+", name))
        assert size == sum(cells) + sum(hidden)


def test_the_settings_follow_the_pick(result):
    assert "<dt>pick</dt><dd>knee</dd>" in render_page(choose(result, "knee"))


@pytest.mark.slow
def test_a_blank_column_does_not_make_every_row_incomplete(fit, table, tmp_path):
    fit(table[0][["a", "b"]].assign(blank=float("nan"))).save(tmp_path)
    assert load_result(tmp_path).gaps["complete_rows"] == 120 - 12
