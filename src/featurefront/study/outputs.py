"""The report, tables and figures that a study writes. All can be made again from the stored runs."""

import re
from contextlib import suppress
from pathlib import Path

import pandas as pd
from msgspec.structs import asdict

from featurefront.messages import InputError
from featurefront.store.files import write_files
from featurefront.store.sheets import csv_text
from featurefront.study import tabulating
from featurefront.study.analysis import Comparison
from featurefront.study.grids import Grid, as_latex, as_markdown, markdown_text
from featurefront.study.measures import INDICATORS

OUTPUTS = ("report.md", "runs.csv", "summary.csv", "curves.csv", "tables", "figures")
_ENDINGS = ("md", "tex", "csv")
_FIGURES = {
    "fronts_train.png": "Fronts on the training rows",
    "fronts_test.png": "Fronts on the test rows",
    "hv_evaluations.png": "HV against evaluations",
    "hv_seconds.png": "HV against seconds",
}
_METHOD = (
    "Subsets were scored by {n_neighbors}-NN with {cv}-fold cross-validation on the training rows, then "
    "trained on all of those and scored on the test rows. IGD's reference set is the exact front on the "
    "training rows of the tables that were enumerated ({enumerated}), and otherwise the pooled front of the "
    "algorithms compared here. The picked subset is the one with the lowest training error. Cells hold the "
    "mean ± the standard deviation over seeds, with the best mean in bold."
)


def check_not_written(table: Path, folder: Path) -> None:
    """Refuse an input that a study in this folder would replace, under whichever name or link."""
    tables = [
        f"tables/{name}.{ending}"
        for name in ("data", "mean_ranks", "subsets", *INDICATORS)
        for ending in _ENDINGS
    ]
    names = [".lock", "study.json", *OUTPUTS, *tables, *(f"figures/{name}" for name in _FIGURES)]
    for written in [*(folder / name for name in names), *folder.glob("runs/*.json")]:
        with suppress(OSError):  # what is absent cannot be replaced
            if written.samefile(table):
                raise InputError(
                    f"The study would write {written} over its table {table}. Choose another --out."
                )


def write_outputs(study: Comparison, folder: Path) -> None:
    tables = _tables(study)
    files = {}
    for name, (grids, numbers) in tables.items():
        files[f"{name}.md"] = "\n".join(map(as_markdown, grids))
        files[f"{name}.tex"] = "\n".join(map(as_latex, grids))
        files[f"{name}.csv"] = _csv(numbers)
    write_files(folder / "tables", files)
    for name in INDICATORS.keys() - tables.keys():  # left by an earlier comparison
        for ending in _ENDINGS:
            (folder / f"tables/{name}.{ending}").unlink(missing_ok=True)
    frames = {f"{name}.csv": _csv(getattr(study, name)) for name in ("runs", "summary", "curves")}
    write_files(folder, frames | {"report.md": _report(study, [files[f"{name}.md"] for name in tables])})
    write_files(folder / "figures", _pictures(study))


def _tables(study: Comparison) -> dict[str, tuple[list[Grid], pd.DataFrame]]:
    tables = {
        "data": ([tabulating.data_grid(study), tabulating.algorithms_grid(study)], study.tables),
        "mean_ranks": ([tabulating.ranks_grid(study)], study.mean_ranks.reset_index(allow_duplicates=True)),
        "subsets": ([tabulating.subsets_grid(study)], tabulating.subset_means(study)),
    }
    for name, numbers in study.summary.groupby("indicator", sort=False):
        paired = [tabulating.paired_grid(study, name)] if numbers["holm_mark"].astype(bool).any() else []
        tables[name] = [tabulating.means_grid(study, name), *paired], numbers.drop(columns="indicator")
    return tables


def _csv(frame: pd.DataFrame) -> str:
    """A lone +, = or - is no formula, so the marks go without the apostrophe that guards other text."""
    return re.sub(r"(?<=,)'([+=-])(?=[,\n])", r"\1", csv_text(frame))


def _report(study: Comparison, tables: list[str]) -> str:
    enumerated = ", ".join(study.runs.dropna(subset="exact_share")["table"].unique()) or "none"
    method = _METHOD.format(**asdict(study.plan.settings), enumerated=enumerated)
    prose = [" ".join(tabulating.conditions(study)), f"{method} {tabulating.legend(study)}"]
    credits = [f"- {markdown_text(each)}" for each in _credits(study)]
    parts = [
        "# Comparison of algorithms",
        *map(markdown_text, prose),
        "## Tables",
        *map(str.strip, tables),
        "## Figures",
        *(f"![{title}](figures/{file})" for file, title in _FIGURES.items()),
        *(["## Sources of the data", "\n".join(credits)] if credits else []),
    ]
    return "\n\n".join(parts) + "\n"


def _credits(study: Comparison) -> list[str]:
    return [f"Table {name}: {table.credit}" for name, table in study.plan.tables.items() if table.credit]


def _pictures(study: Comparison) -> dict[str, bytes]:
    from featurefront.study import figures  # here, so that no worker process imports Matplotlib

    drawn = [
        *(figures.fronts_figure(study, rows) for rows in ("training", "test")),
        *(figures.curves_figure(study, against) for against in ("n_evaluations", "seconds")),
    ]
    return dict(zip(_FIGURES, map(figures.as_png, drawn), strict=True))
