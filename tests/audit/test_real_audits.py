"""What the audit does to real tables. A needless stop, or a column needlessly set aside, is a fault."""

import csv

from featurefront.estimators.predictors import PREDICTORS
from featurefront.findings.notices import noticing
from featurefront.reading import read_table
from featurefront.workflow.posing import prepare
from featurefront.workflow.roles import as_task, split_roles

# Every stop and act, but for those that cannot be needless.
DULL = {"constant_column", "empty_column", "unlabelled_rows", "event_values", "hazards_not_proportional"}
TITANIC = [("identifier", "PassengerId", "Ticket", "Cabin"), ("free_text", "Name")]
ACTS = {
    "horse-colic.data": [("identifier", "3")],
    "titanic-train.csv": TITANIC,
    "titanic.parquet": TITANIC,
    "chronic_kidney_disease.arff": [("lines_left_out",), ("positive_class", "class")],
    "Data_Cortex_Nuclear.xls": [
        ("grouped_by_person", "MouseID"),
        ("restates_outcome", "Genotype", "Treatment", "Behavior"),
    ],
    "PCOS_data_without_infertility.xlsx": [
        ("guessed_sheet",),
        ("renamed_columns", "45"),
        *[("strays_as_gaps", name) for name in ("II beta-HCG(mIU/mL)", "AMH(ng/mL)", "45")],
        ("identifier", "Sl. No", "Patient File No."),
    ],
    "bank-additional.csv": [("special_codes", "pdays")],
    "adult.csv.gz": [("special_codes", "capital_gain")],
    "meats.csv": [("repeated_rows",)],
    "credit_data.csv": [("positive_class", "Status")],
    "indian-liver.csv.gz": [("repeated_rows",)],
}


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


def test_no_real_table_is_stopped_or_loses_a_predictor(data_folder):
    found = {}
    for path, *said in entries(data_folder):
        acts = [each for each in findings_of(path, *said) if each.action != "nothing"]
        found[path.name] = [(each.code, *each.columns) for each in acts if each.code not in DULL]
    assert len(found) >= 56
    assert {name: acts for name, acts in found.items() if acts} == ACTS
