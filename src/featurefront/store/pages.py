"""The validation pages in a run's folder: none replaces another, and none stays beside another model."""

from itertools import count
from pathlib import Path

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify

SUPERSEDED_FOLDER = "superseded"
_TITLE = b"<title>Validation of a model of "


def free_name(path: Path, content: bytes) -> Path:
    """The path, or else the first numbered one, that is free or already holds this content."""
    numbered = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(
        each for each in numbered if not each.exists() or (each.is_file() and each.read_bytes() == content)
    )


def validation_pages(folder: Path) -> list[Path]:
    """Known by their titles, so that a renamed one counts and a user's own page does not."""
    return [path for path in sorted(folder.glob("*.htm*")) if path.is_file() and _TITLE in _start_of(path)]


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2000)


def supersede(pages: list[Path]) -> None:
    home = pages[0].parent / SUPERSEDED_FOLDER
    home.mkdir(exist_ok=True)
    for page in pages:
        page.replace(free_name(home / page.name, page.read_bytes()))
    notify(Finding("pages_superseded", facts={"count": len(pages), "folder": str(home)}))
