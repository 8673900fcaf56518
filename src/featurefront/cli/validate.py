"""featurefront validate"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from featurefront.cli.reading import Reading, Training, reads_tables
from featurefront.cli.run_options import Absent, Accept, Censored, Event, Exposure
from featurefront.findings.registry import in_words
from featurefront.terminal import say

if TYPE_CHECKING:
    from featurefront.estimators.validating import Validation


@reads_tables
def validate(
    *,
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.", readable=False)],
    file: Annotated[Path, Argument(help="New rows, with their outcome.", readable=False)],
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Repeat the metrics for each site or subgroup.")
    ] = None,
    event: Event = None,
    censored: Censored = None,
    exposure: Exposure = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The .html page, or the figures as .json.  [default: DIR/validation-NAME.html]",
        ),
    ] = None,
    absent: Absent = None,
    accept: Accept = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file of --out.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    training: Training = None,
    reading: Reading,
) -> None:
    """Measure a run's model on new rows, and write a page about it. The model is not changed."""

    from featurefront.cli.outcomes import rows_with_outcomes
    from featurefront.estimators import validating
    from featurefront.estimators.restoring import load_result
    from featurefront.present.showing import print_validation
    from featurefront.store.files import json_text
    from featurefront.store.storage import run_folder
    from featurefront.workflow.validation import accepted_among

    result, home = load_result(folder, training=training).able_to_predict(), run_folder(folder)
    result = result.without(absent or [])
    if out:
        validating.check_file(out.expanduser(), result, overwrite, [file, folder])
    X, y, of_rows, by, notices = rows_with_outcomes(
        file, reading, result, accept, event, censored, exposure, by
    )
    found = validating.validate(result, X, y, by=by, accept=accept, **of_rows)
    found.record["file"] = file.name
    found.record["accepted"] = sorted({*found.record["accepted"], *accepted_among(notices)})
    found.record["notices"][:0] = (in_words(finding.unquoted(), with_remedy=False) for finding in notices)
    try:
        if out:
            found.save(out, overwrite=overwrite)
        say(f"Wrote {out or _save_in(home, found, file)}.", stderr=True)
    finally:
        if as_json:
            print(json_text(found.to_json()), end="")
        else:
            print_validation(found.record, result)
            say(found, "bold")


def _save_in(home: Path, found: "Validation", file: Path) -> Path:
    """Under the file's name, with a number if another page has that."""
    from featurefront.store.files import write_files
    from featurefront.store.pages import free_name

    name, content = Path(file.name.removesuffix(".gz")).stem, found.page().encode()
    page = free_name(home / f"validation-{name}.html", content)
    write_files(home, {page.name: content})
    return page
