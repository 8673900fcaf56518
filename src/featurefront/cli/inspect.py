"""featurefront inspect"""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import msgspec
from rich import box
from rich.table import Table
from typer import Argument, Option

from featurefront.cli.reading import TARGET_HELP, Reading, for_training, read, reads_tables
from featurefront.findings.notices import noticing
from featurefront.findings.registry import in_words
from featurefront.messages import counted
from featurefront.terminal import console, plain, say

FORMAT_VERSION = 1
MOST_COLUMNS = 60
MOST_CLASSES = 25
MOST_SPELLINGS = 4


@reads_tables
def inspect(
    *,
    file: Annotated[Path, Argument(help="The table.", readable=False)],
    target: Annotated[str | None, Option(metavar="COLUMN", help=TARGET_HELP)] = None,
    show_all: Annotated[bool, Option("--all", help="List every column of a wide table.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the description as JSON.")] = False,
    reading: Reading,
) -> None:
    """Show what is read from a file, and how: kinds, gaps, classes and doubtful columns."""
    from featurefront.audit.description import describe
    from featurefront.store.files import json_text
    from featurefront.workflow.roles import split_target

    with noticing() as findings:
        table = read(file, for_training(reading), target)
        X, y = (table.frame, None) if target is None else split_target(table.frame, target)
        found = {"format_version": FORMAT_VERSION, **describe(table, X, y)}
    if as_json:
        found |= {"notices": list(map(in_words, findings)), "findings": msgspec.to_builtins(findings)}
        print(json_text(found), end="")
    else:
        _show(found, show_all)


def _show(found: dict[str, Any], show_all: bool) -> None:
    data, columns = found["data"], found["columns"]
    say("Read with " + ", ".join(f"{name} {_setting(value)}" for name, value in found["how"].items()) + ".")
    kinds = Counter(column["kind"] for column in columns)
    say(
        f"{counted(data['rows'], 'row')}, {counted(data['features'], 'feature')} "
        f"({', '.join(f'{count:,} {kind}' for kind, count in kinds.most_common())}), "
        f"{counted(data['missing_cells'], 'missing cell')}, "
        f"{counted(found['complete_rows'], 'complete row')}.",
        "bold",
    )
    if found["gap_spellings"]:
        say(f"Gaps are written as {_counts(found['gap_spellings'], 2 * MOST_SPELLINGS)}.")
    if found["target"]:
        say(_target_line(found["target"]))
    shown = columns if show_all or len(columns) <= MOST_COLUMNS else _most_notable(columns)
    console().print(_column_table(shown, data["rows"]))
    if len(shown) < len(columns):
        say(
            f"These are {len(shown)} of {len(columns):,} columns, chosen for their gaps or for being set "
            "aside. --all or --json lists every one."
        )


def _setting(value: str | bool) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else repr(value)


def _target_line(target: dict[str, Any]) -> str:
    if target["kind"] == "continuous":
        return f"The target {target['name']!r} is continuous, from {_extent(target)}."
    counts = target["class_counts"]
    classes = counted(len(counts), "class", "classes")
    return f"The target {target['name']!r} has {classes}: {_counts(counts, MOST_CLASSES)}."


def _most_notable(columns: list[dict[str, Any]]) -> list[dict[str, Any]]:
    ranked = sorted(
        columns, key=lambda column: (column["set_aside"] in (None, "constant"), -column["missing_cells"])
    )
    return sorted(ranked[: MOST_COLUMNS // 2], key=lambda column: column["position"])


def _column_table(columns: list[dict[str, Any]], n_rows: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for title in ("#", "column", "kind", "values", "gaps", "written as", "set aside"):
        table.add_column(title, justify="right" if title in ("#", "gaps") else "left", overflow="fold")
    for column in columns:
        gaps = column["missing_cells"]
        cells = (
            column["position"],
            column["name"],
            column["kind"],
            _values(column),
            f"{gaps:,} ({gaps / n_rows:.1%})" if gaps else "",
            _counts(column["gap_spellings"], MOST_SPELLINGS),
            column["set_aside"] or "",
        )
        table.add_row(*map(plain, cells))
    return table


def _values(column: dict[str, Any]) -> str:
    if "min" in column:
        return _extent(column)
    names = ", ".join(column.get("levels", []))
    return names if names and len(names) <= 30 else f"{column['distinct']:,} different"


def _extent(column: dict[str, Any]) -> str:
    return " to ".join(end if isinstance(end, str) else f"{end:g}" for end in (column["min"], column["max"]))


def _counts(counts: dict[str, int], most: int) -> str:
    """
    >>> _counts({"": 2, "?": 1200, "NA": 1}, most=2)
    "'?' (1,200), empty (2) and 1 more"
    """
    shown = ", ".join(
        f"{repr(text) if text else 'empty'} ({n:,})" for text, n in Counter(counts).most_common(most)
    )
    return shown if len(counts) <= most else f"{shown} and {len(counts) - most:,} more"
