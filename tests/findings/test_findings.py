"""Findings as data: stored, read back and put into words."""

import ast
import json
import pickle
import re
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
import typer

import featurefront
from featurefront import Notice, read_table
from featurefront.audit.audit import Subject, audit
from featurefront.audit.shifts import profile_of, report_shifts
from featurefront.cli import app
from featurefront.findings.catalog import KINDS
from featurefront.findings.finding import Finding
from featurefront.findings.notices import noticing, notify
from featurefront.findings.registry import in_words
from featurefront.targets.numbers import Numbers

# A value for every fact that some kind's words use, of the types in which checks come by them.
NAMES = {
    np.int64(1200): "count rows rows_left classes_left found folds wanted sampled evaluations minutes "
    "subsets unfit halves least",
    np.float32(0.3): "share baseline_error value lead reversed error follow_up horizon",
    np.False_: "is_divided is_open is_even has_groups by_gaps all_columns_do_too",
    ("a {b}", "c"): "others labels signs values subgroups",
    np.str_("{word}"): "text option file format sheet place unit taken_for given other pattern tick target "
    "status which argument rarest commonest held cause class change metric estimator score counted_as folder "
    "address what event scope",
}
FACTS = {name: value for value, names in NAMES.items() for name in names.split()}
FACTS |= {"codes": {"c": [-7.0]}, "holds": "numbers", "why": "above", "versions": {"numpy": (None, "2.0")}}
QUOTED = dict.fromkeys(
    ["cell", "cells", "line", "date", "number", "limit", "range", "median", "trained", "refusal"], "{cell}"
)


def stored(finding):
    return msgspec.convert(json.loads(json.dumps(msgspec.to_builtins(finding), allow_nan=False)), Finding)


@pytest.mark.parametrize("code", KINDS)
def test_every_kind_reads_the_same_after_storing(code):
    finding = Finding(code, (np.str_("a b"), "c"), FACTS, QUOTED)
    assert stored(finding) == finding
    assert in_words(stored(finding)) == in_words(finding)
    assert re.fullmatch(r"[a-z]+(_[a-z]+)*", code)


def test_a_figure_that_is_not_finite_is_stored_as_text():
    finding = stored(Finding("short_follow_up", facts={"follow_up": np.nan, "horizon": np.inf}))
    assert "ends at NaN, before the horizon Infinity," in in_words(finding)


def test_every_code_in_the_source_has_a_kind():
    codes = {
        node.args[0].value
        for file in Path(featurefront.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "Finding"
        and isinstance(node.args[0], ast.Constant)
    }
    assert "leak" in codes
    assert codes <= KINDS.keys()


def test_the_manual_can_say_when_each_kind_arises():
    assert [code for code, kind in KINDS.items() if not kind.when] == []


def test_remedies_are_options_of_a_command():
    commands = typer.main.get_command(app).commands.values()
    flags = {flag for each in commands for param in each.params for flag in param.opts + param.secondary_opts}
    assert {flag for kind in KINDS.values() for flag in kind.options} <= flags


def test_a_stored_finding_says_what_was_done_and_what_would_change_it():
    finding = Finding("identifier", ("id",))
    assert json.loads(msgspec.json.encode(finding)) == {
        "code": "identifier",
        "columns": ["id"],
        "action": "set_aside",
        "remedy": ["--allow"],
    }
    assert in_words(finding, with_remedy=False) == "Set aside 1 identifier: 'id'."
    assert in_words(finding).endswith("give --allow id (in Python, allow=['id']).")


def test_a_code_of_another_program_can_be_shown():
    assert "'after_discharge'" in in_words(stored(Finding("after_discharge", ("bill",), action="set_aside")))


def test_a_notice_carries_its_finding_even_between_processes():
    with pytest.warns(Notice, match="Only one column") as warned:
        notify(Finding("one_column"))
    assert pickle.loads(pickle.dumps(warned[0].message)).finding == Finding("one_column")


def test_text_from_single_cells_is_only_in_the_quotations(tmp_path):
    rows = [f"{row % 17 + 0.5},{'ab'[row % 2]},{row % 13}" for row in range(60)]
    odd = [
        "SECRET,a,1",
        "7654321,b,2",
        "1.5,Secret Ward,7654321",
        "2.5,SECRET WARD,3",
        "a,SECRET,line,too,long",
    ]
    (file := tmp_path / "t.csv").write_text("\n".join(["dose,ward,y", *rows[:30], *odd, *rows[30:]]))
    with noticing(silent=True) as findings:
        frame = read_table(file, skip_bad_lines=True)
        y = frame.pop("y")
        audit(Subject(frame, Numbers.read(y, len(y)), is_scaled=True, search_scoring="reference"))
        report_shifts(profile_of(frame[:30]), pd.DataFrame({"dose": [7654321], "ward": ["secret"]}))
    quoting = {each.code for each in findings if re.search("(?i)secret|654", str(each.quoted))}
    assert quoting == {
        *("lines_left_out", "strays_as_gaps", "merged_spellings", "far_cell", "wild_target"),
        *("out_of_range", "unseen_levels"),
    }
    assert not re.search("(?i)secret|654", str([(each.columns, each.facts) for each in findings]))
