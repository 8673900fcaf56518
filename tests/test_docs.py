"""The docs' examples run, page by page, their links lead somewhere, and the reference is up to date."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

from documented import PAGES, ROOT, name, run_steps, runnable_blocks, steps_of


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore::featurefront.Notice")
@pytest.mark.parametrize("page", [page for page in PAGES if runnable_blocks(page)], ids=name)
@pytest.mark.slow
def test_examples_run(page, run, in_a_clone):
    run_steps(steps_of(runnable_blocks(page)), run, page.name)
    if page.parent.name == "tutorials":  # `make pictures` copies what they write
        shown = re.findall(r"\]\(\.\./images/(.*)\)", page.read_text())
        assert sorted(shown) == sorted(file.name for file in Path().glob("*.png"))


def test_the_reference_is_up_to_date():
    for page, text in runpy.run_path(ROOT / "tools/reference.py")["pages"]().items():
        assert page.read_text(encoding="utf-8") == text, "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
