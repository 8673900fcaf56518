"""The command line: arguments in, text out. A command imports the numeric stack only when it runs."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from featurefront import __version__
from featurefront.cli.apply import apply
from featurefront.cli.assess import assess
from featurefront.cli.export import export
from featurefront.cli.fit import fit
from featurefront.cli.inspect import inspect
from featurefront.cli.pick import pick
from featurefront.cli.report import report
from featurefront.cli.sections import FitCommand, SectionedCommand
from featurefront.cli.select import select
from featurefront.cli.study import study
from featurefront.cli.update import update
from featurefront.cli.validate import validate
from featurefront.messages import InputError, Notice
from featurefront.search.interrupting import repeat_lost_interrupt
from featurefront.terminal import say

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command(cls=FitCommand)(fit)
app.command(cls=SectionedCommand)(select)
app.command()(pick)
app.command()(assess)
app.command()(validate)
app.command()(update)
app.command()(apply)
app.command()(export)
app.command()(report)
app.command()(inspect)
app.command()(study)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"featurefront {__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find the few, reliably recorded columns of a table that predict its outcome."""


def _show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    say(
        f"{'Notice' if issubclass(category, Notice) else category.__name__}: {message}", "yellow", stderr=True
    )


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # the process is ours
        if isinstance(sys.stdout, io.TextIOWrapper):  # as on standard error: a code page lacks most letters
            sys.stdout.reconfigure(errors="backslashreplace")
        sys.unraisablehook = repeat_lost_interrupt
        # Otherwise the collector spends seconds on the libraries' objects, as they load and at the exit.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        os.environ.setdefault("PANDAS_COPY_ON_WRITE", "1")  # as in pandas 3; it spares copies of the table
    with warnings.catch_warnings():
        warnings.simplefilter("default", Notice)
        warnings.showwarning = _show_warning
        try:
            app(arguments, prog_name="featurefront")
        except InputError as error:
            say(f"Error: {error}", "red", stderr=True)
            sys.exit(2)
