"""Writing to a terminal. Users' text goes through `plain`, so that it is never markup or a control code."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

_WIDTH_OF_A_PIPE = 120


def plain(text: object, style: str = "") -> Text:
    r"""
    >>> plain("[red]dose\x1b[2J").plain
    '[red]dose\\x1b[2J'
    """
    characters = (each if each.isprintable() else ascii(each)[1:-1] for each in str(text))
    return Text("".join(characters), style=style)


def console(stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not screen.is_terminal:
        screen.width = max(screen.width, _WIDTH_OF_A_PIPE)
    return screen


def say(text: object, style: str = "", stderr: bool = False) -> None:
    screen = console(stderr)
    screen.print(plain(text, style), soft_wrap=not screen.is_terminal)


def show_table(table: Table) -> None:
    """Without the spaces with which Rich pads each line."""
    screen = console()
    for segments in screen.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        screen.print(line, soft_wrap=True)


def show_rows(header: Iterable[str], rows: Iterable[Iterable[str | Text]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for title in header:
        table.add_column(plain(title), overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    show_table(table)
    say("")


@contextmanager
def progress(title: str, total: int | None, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """A bar on standard error with the time left. Yields a function that takes the count done."""
    if not shown:
        yield lambda done: None
        return
    columns = [bars.TextColumn(title, markup=False), bars.BarColumn(), bars.MofNCompleteColumn()]
    clock = bars.TimeRemainingColumn(elapsed_when_finished=True)
    with bars.Progress(*columns, clock, console=console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task("", total=total)
        yield lambda done: bar.update(task, completed=done)
        bar.update(task, total=bar.tasks[0].completed)
