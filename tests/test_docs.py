"""The docs' examples run, page by page, their links lead somewhere, and the reference is up to date."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
from report.test_browser import browser, texts, wait_for  # noqa: F401

from documented import PAGES, ROOT, name, run_steps, runnable_blocks, steps_of


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore::featurefront.Notice")
@pytest.mark.parametrize("page", [page for page in PAGES if runnable_blocks(page)], ids=name)
@pytest.mark.slow
def test_examples_run(page, run, in_a_clone, request):
    if "load_uci(" in page.read_text():
        shutil.copytree(request.getfixturevalue("data_folder") / "paper", "uci")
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


def test_the_guide_can_be_read_in_half_an_hour():
    assert sum(len(page.read_text().split()) for page in ROOT.glob("docs/guide/*.md")) < 30 * 170


def test_the_sites_search_works_from_disk(browser, tmp_path):  # noqa: F811
    pytest.importorskip("furo")
    subprocess.run([sys.executable, "-m", "sphinx", "--quiet", ROOT / "docs", tmp_path], check=True)
    error = "Error: The group is missing in 3 rows. Fill it in (see 'a:b' ~ ^2), or leave them out."
    wanted = {
        "repeated measures": "guide/outcomes",
        "same patient": "guide/outcomes",
        "--group": "guide/outcomes",
    }
    for query, page in (wanted | {"other_unit": "reference/findings", error: ""}).items():
        browser.get(f"{(tmp_path / 'search.html').as_uri()}?q={quote(query)}")
        wait_for(
            browser,
            "/Search finished|did not match/.test(document.querySelector('.search-summary')?.textContent)",
        )
        links = browser.execute_script(
            "return [...document.querySelectorAll('ul.search a')].map(e => e.href)"
        )
        assert not page or any(page in link for link in links), query
