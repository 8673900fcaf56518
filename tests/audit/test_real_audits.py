"""What the audit does to real tables. A needless stop, or a column needlessly set aside, is a fault."""

import csv

import pytest

from featurefront.cli.roles import as_task, split_roles
from featurefront.estimators.predictors import PREDICTORS
from featurefront.findings.notices import noticing
from featurefront.reading import read_table
from featurefront.workflow.posing import prepare

ACTS = {}


def entries(folder):
    """Each table's path, target, event and excluded columns, as its manifest gives them."""
    for part in ("", "outcomes", "studies"):
        with (folder / part / "MANIFEST.tsv").open(encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file, delimiter="\t") if row["rows"]]
        for row in rows:
            if not part:
                label = row["class_column"]
                yield folder / row["path"], label.split()[1] if label.startswith("column ") else label, {}, []
                continue
            target, *event = row["target"].split(",")
            excluded = [*filter(None, row["leave_out"].split(",")), *event[:1]]
            yield folder / part / row["file"], target, {"event": "=".join(event)} if event else {}, excluded


def findings_of(path, target, roles, excluded):
    with noticing(silent=True) as findings:
        # A stop of the reader's would raise here. One line of the kidney table has a field too many.
        frame = read_table(path, skip_bad_lines="kidney" in path.name)
        X, y, _ = split_roles(frame, target, roles)
        task, y = ("survival", y) if roles else as_task(y, None)
        prepare(PREDICTORS[task](exclude=excluded).plan(), X, y)
    return findings
