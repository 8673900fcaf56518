"""The page in headless Chromium, with the system's own driver."""

import json
import shlex
import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import Select, WebDriverWait

from featurefront import load_result
from featurefront.present.report.page import render_page

WITHOUT_WEBGL = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, options) {
  return kind.includes("webgl") ? null : getContext.call(this, kind, options);
};"""


@pytest.fixture(scope="module")
def browser():
    binary, driver = (
        shutil.which("chromium") or shutil.which("chromium-browser"),
        shutil.which("chromedriver"),
    )
    if not (binary and driver):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for flag in ["headless=new", "no-sandbox", "disable-dev-shm-usage", "enable-unsafe-swiftshader"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's page, and afterwards checks that it made no error and no request."""

    @contextmanager
    def open_page(result, width=1280, webgl=False):
        (path := tmp_path / "report.html").write_text(render_page(result), encoding="utf-8")
        screen = {"width": width, "height": 720, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        source = {"source": "" if webgl else WITHOUT_WEBGL}
        script = browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", source)
        browser.get_log("performance")
        browser.get(path.as_uri())
        browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)
        wait_for(browser, "document.body.dataset.drawn")
        browser.execute_script("document.querySelectorAll('.more').forEach(each => each.open = true)")
        yield browser
        assert browser.get_log("browser") == []
        events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
        urls = [
            each["params"]["request"]["url"]
            for each in events
            if each["method"] == "Network.requestWillBeSent"
        ]
        assert [url for url in urls if not url.startswith(("data:", "chrome:"))] == [path.as_uri()]

    return open_page


def wait_for(page, expression):
    return WebDriverWait(page, 60, 0.05).until(lambda page: page.execute_script(f"return {expression}"))


def texts(page, selector):
    return page.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


def hover(page, selector):
    """The lines that appear when the mouse is on this point."""
    x, y = page.execute_script(
        """const point = document.querySelector(arguments[0]);
        point.scrollIntoView({block: "center"});
        const box = point.getBoundingClientRect();
        return [box.x + box.width / 2, box.y + box.height / 2];""",
        selector,
    )
    page.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": x, "y": y})
    wait_for(page, f"document.querySelector('{selector.split()[0]} .hovertext')")
    return texts(page, f"{selector.split()[0]} .hovertext .line")


def test_the_answer_is_on_the_first_screen_and_the_front_is_interactive(opened, result):
    with opened(result) as page:
        assert (
            page.execute_script("return document.getElementById('answer').getBoundingClientRect().bottom")
            < 720
        )
        assert texts(page, ".chips b") == list(result.picked["features"])
        assert len(texts(page, "#flat .scatterlayer .point")) == len(result.front) + 1
        first = result.front.iloc[0]
        lines = hover(page, "#flat .scatterlayer .point")
        assert lines[:2] == [", ".join(first["features"]), f"Search error: {first['error']:.3f}"]
        page.find_elements("css selector", ".views button")[1].click()
        assert texts(page, "#flat .xtitle") == ["Share of the table's gaps"]
        assert page.find_element("id", "no-webgl").is_displayed()
        assert not texts(page, "#solid")
        for width in (340, 680):  # as printing does
            page.execute_script("return Plotly.relayout('flat', {width: arguments[0]}).then(() => 0)", width)
            legend, area = (
                page.find_element("css selector", f"#flat {part}").rect
                for part in (".legend .bg", ".nsewdrag")
            )
            assert legend["y"] + legend["height"] <= area["y"] + 1


def test_names_stay_text_in_two_and_three_dimensions(opened, awkward, awkward_names):
    with opened(awkward, webgl=True) as page:
        assert not texts(page, "main :is(img, u, hr, br, a:not(.modebar-btn), script, i:not([style]))")
        assert page.title.startswith("Columns that predict </title><u>t</u>")
        assert {name.removeprefix("★ ") for name in texts(page, "#frequency tbody th")} == {*awkward_names}
        assert texts(page, "#confusion tbody th") == ["$yes$", "<i>no</i>"]
        assert "<b>a</b>" in texts(page, "#stability .annotation-text")
        lines = hover(page, "#flat .scatterlayer .trace:nth-child(3) .point")  # the star
        assert " ".join(lines).startswith(", ".join(awkward.picked["features"]))
        has_webgl = page.execute_script("return !!document.createElement('canvas').getContext('webgl')")
        assert bool(texts(page, "#solid")) == has_webgl
        if has_webgl:
            drawn = page.execute_script("return document.getElementById('solid').data.at(-2)")
            assert (drawn["type"], drawn["z"]) == ("scatter3d", awkward.front["error"].tolist())
            assert texts(page, "#solid canvas")


@pytest.mark.parametrize(("case", "n_plots"), [("vast", 7), ("lone", 1), ("genetic", 7)])
def test_it_fits_a_phone(opened, request, case, n_plots):
    with opened(request.getfixturevalue(case), width=360) as page:
        assert len(texts(page, ".plot .cartesianlayer")) == n_plots
        assert page.execute_script("return document.documentElement.scrollWidth") <= 360


def test_the_front_can_be_explored(opened, awkward, awkward_names):
    def column(place):
        shown = page.find_elements("css selector", "#all-subsets tbody tr:not([hidden])")
        return [
            float(row.find_elements("tag name", "td")[place].get_attribute("data-value")) for row in shown
        ]

    front = awkward.front
    with opened(awkward, width=360) as page:
        page.find_element("id", "most-features").send_keys("2")
        page.find_element("css selector", "#all-subsets thead button").click()
        assert column(0) == sorted(each["error"] for each in awkward.subsets() if each["n_features"] <= 2)
        page.find_element("css selector", "#all-subsets tbody tr:not([hidden])").send_keys("\n")
        best = front[front["n_features"] <= 2].sort_values("error", kind="stable")["features"].iloc[0]
        assert shlex.split(texts(page, "#chosen-command")[0])[3:] == [f"--feature={name}" for name in best]
        assert page.find_element("css selector", "#all-subsets tr:not([hidden]) td.names").rect["width"] > 300
        Select(page.find_element("id", "bar")).select_by_index(1)  # the kept column, which every subset has
        assert column(0) != []  # since the arrow keys choose each column that they pass
        page.find_element("id", "add-bar").click()
        assert column(0) == []
        assert not page.find_element("id", "chosen").is_displayed()
        assert shlex.split(texts(page, "#limits-command")[0])[3:] == [
            "--max-features=2",
            f"--exclude={awkward_names[0]}",
        ]
        names = page.execute_script(
            "return [...document.querySelectorAll('.plot')].map(e => "
            "e._context.toImageButtonOptions.filename)"
        )
        assert len(set(names)) == len(names) > 1


def test_the_command_for_some_limits_picks_within_them_and_a_print_says_what_they_hide(
    opened, run, table, tmp_path
):
    table[0].assign(ill=table[1]).to_csv(file := tmp_path / "table.csv", index=False)
    run("fit", file, "--target=ill", "--no-estimate", "--out", tmp_path / "run")
    with opened(load_result(tmp_path / "run")) as page:
        page.find_element("id", "most-features").send_keys("2")
        page.find_element("id", "most-incomplete").send_keys("0")
        commands = texts(page, "#limits-command")
        Select(page.find_element("id", "bar")).select_by_visible_text("a")
        page.find_element("id", "add-bar").click()
        commands += texts(page, "#limits-command")
        page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        printed = page.find_element("id", "all-subsets").text
        page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert "at most 2 features; at most 0% of rows incomplete; without a." in printed
    for command, has_a in zip(commands, (True, False), strict=True):
        picked = json.loads(run("pick", tmp_path / "run", *shlex.split(command)[3:], "--json").out)["picked"]
        assert (picked["n_features"] <= 2, picked["complete_rows"], "a" in picked["features"]) == (
            True,
            120,
            has_a,
        )
