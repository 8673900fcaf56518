"""A table of text, as Markdown or LaTeX. Whatever is in a cell stays text."""

import re
from collections.abc import Callable
from typing import NamedTuple

from featurefront.terminal import plain


class Bold(str):
    """A cell to set in bold."""


class Grid(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    n_labels: int = 1  # the first columns hold words; the others, figures


def markdown_text(text: str) -> str:
    r"""
    >>> print(markdown_text("a|<b> *c* d_e"))
    a\|&lt;b> \*c\* d\_e
    """
    escaped = re.sub(r"[\\`*_|~$\[\]]", r"\\\g<0>", plain(text).plain)
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def as_markdown(grid: Grid) -> str:
    header, *rows = _cells(grid, markdown_text, "**{}**")
    rule = [":--" if place < grid.n_labels else "--:" for place in range(len(header))]
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *rows)]
    return "\n".join([f"### {markdown_text(grid.title)}", "", *lines, ""])


_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "#$%&_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # else they join the \\ before them
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def latex_text(text: str) -> str:
    return plain(text).plain.translate(_LATEX)


def as_latex(grid: Grid) -> str:
    """A floating table that needs no package."""
    header, *rows = (" & ".join(cells) + r" \\" for cells in _cells(grid, latex_text, r"\textbf{{{}}}"))
    columns = "l" * grid.n_labels + "r" * (len(grid.header) - grid.n_labels)
    opening = [r"\begin{table}", r"\centering\scriptsize", rf"\caption{{{latex_text(grid.title)}}}"]
    body = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
    return "\n".join([*opening, *body, r"\end{tabular}", r"\end{table}", ""])


def _cells(grid: Grid, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    return [
        [bold.format(escape(cell)) if isinstance(cell, Bold) else escape(cell) for cell in row]
        for row in (grid.header, *grid.rows)
    ]
