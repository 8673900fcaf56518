"""Running each export in its real engine: three databases, LibreOffice, Chromium, and a port of the JSON."""

import io
import json
import math
import os
import shutil
import sqlite3
import subprocess
import tempfile
from bisect import bisect_right
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import psycopg
import pytest

from featurefront.exporting import calculator, document, sql, workbook
from featurefront.tables.codes import codes_of

TYPES = {"f": "DOUBLE PRECISION", "i": "INTEGER", "b": "BOOLEAN", "M": "TIMESTAMP", "O": "TEXT"}


@pytest.fixture(scope="session")
def postgres_socket():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    if not any(found):
        pytest.skip("PostgreSQL is not installed")
    programs = Path(next(filter(None, found))).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:  # short, as a socket's path must be

        def call(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, timeout=120)

        if user:
            shutil.chown(folder, user)
        call("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        settings = f"-k {folder} -p 5432 -c listen_addresses='' -c fsync=off -c jit=off"
        call("pg_ctl", "start", "-w", "-l", "log", "-o", settings)
        try:
            yield folder
        finally:
            call("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgres", marks=pytest.mark.slow)])
def database(request):
    if request.param == "postgres":
        socket = request.getfixturevalue("postgres_socket")
        connection = psycopg.connect(host=socket, port=5432, user="test", dbname="postgres", autocommit=True)
    elif request.param == "duckdb":
        connection = duckdb.connect(config={"threads": 1})
    else:
        connection = sqlite3.connect(":memory:")
    with closing(connection):
        yield connection


def queried(database, example, types=None, records=None, with_notes=False):
    """The names of the columns, and the rows."""
    kinds = {name: TYPES[dtype.kind] for name, dtype in example.rows.dtypes.items()} | (types or {})
    columns = ", ".join('"' + name.replace('"', '""') + f'" {kind}' for name, kind in kinds.items())
    cursor, mark = database.cursor(), "%s" if isinstance(database, psycopg.Connection) else "?"
    cursor.execute(f"CREATE TEMP TABLE input (id INTEGER, {columns})")
    rows = [
        [str(cell) if isinstance(cell, pd.Timestamp) else cell for cell in row]
        for row in records or example.records()
    ]
    values = ", ".join(f"({place}{f', {mark}' * len(kinds)})" for place in range(len(rows)))
    cursor.execute(f"INSERT INTO input VALUES {values}", [cell for row in rows for cell in row])
    cursor.execute(sql.render(example.card).replace("\nSELECT\n", "\nSELECT id,\n", 1))  # as its comment says
    end = None if with_notes else -1
    return [column[0] for column in cursor.description[1:end]], [
        row[1:end] for row in sorted(cursor.fetchall())
    ]


def workbook_of(card, n_rows):
    with patch.object(workbook, "_MOST_ROWS", n_rows):
        return openpyxl.load_workbook(io.BytesIO(workbook.render(card)))


def filled(card, records):
    book = workbook_of(card, len(records) + 1)
    book["Predict"].cell(len(records) + 1, 1, "the last")
    for row, record in enumerate(records, start=2):
        for column, value in enumerate(record, start=2):
            cell = book["Predict"].cell(row, column, value)
            if isinstance(value, str):
                cell.data_type = "s"
            elif isinstance(value, bool):
                cell.number_format = "General"
    return book


def recalculate(books, folder):
    """For each workbook, by name, the columns of its first sheet. LibreOffice starts once for all."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    for name, book in books.items():
        book.save(folder / f"{name}.xlsx")
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", folder / "done", *folder.glob("*.xlsx")]
    subprocess.run(command, check=True, capture_output=True, timeout=600)

    def columns(name):
        sheet = openpyxl.load_workbook(folder / f"done/{name}.xlsx", data_only=True)["Predict"]
        return {title: cells for title, *cells in sheet.iter_cols(values_only=True)}

    return columns


FILL = """
return arguments[0].map((row) => {
  document.querySelectorAll(".field").forEach((field, place) => {
    field.querySelector(".gap input").checked = row[place] === null;
    field.querySelector(".value").value = row[place] ?? "";
  });
  document.querySelector("form").dispatchEvent(new Event("input"));
  document.querySelectorAll(".confirm input").forEach((box) => (box.checked = true));
  document.querySelector("form").dispatchEvent(new Event("input"));
  const [prediction, verdict] = document.querySelectorAll("#prediction, #verdict");
  return [prediction.dataset.values, verdict.textContent];
});"""


@pytest.fixture
def opened(browser, tmp_path):
    def open_page(card, width=1100):
        (path := tmp_path / "model.html").write_text(calculator.render(card), encoding="utf-8")
        screen = {"width": width, "height": 640, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Kolkata"})
        browser.get(path.as_uri())
        return browser

    yield open_page
    assert browser.get_log("browser") == []  # which a blocked request would be in, too


def entries(feature, column):
    """What a user would type or choose."""
    if feature.kind == "level":
        choices = [None, *map(str, range(len(feature.levels))), "other"]
        return [choices[code] for code in feature.read(column)]
    typed = column.dt.strftime("%Y-%m-%d") if feature.kind == "date" else column.astype(object).map(str)
    return typed.astype(object).where(column.notna(), None).tolist()


def calculated(page, example):
    """The calculator's outputs and verdict for each row."""
    columns = [entries(each, example.rows[each.name]) for each in example.card.model.all_inputs]
    found = page.execute_script(FILL, list(zip(*columns, strict=True)))
    return [json.loads(values) for values, _ in found], [verdict for _, verdict in found]


OPERATORS = {
    "add": lambda *parts: sum(parts),
    "subtract": lambda a, b: a - b,
    "multiply": lambda a, b: a * b,
    "divide": lambda a, b: a / b,
    "negate": lambda a: -a,
    "exp": math.exp,
    "one_minus_exp": lambda a: 1 - math.exp(a),
    "log": math.log,
    "max": max,
    "clip": lambda a, low, high: min(max(a, low), high),
}


def ported(example):
    """The outputs of each row, by the rule that the JSON gives for its `computation`."""
    computation = json.loads(document.render(example.card))["computation"]
    cells = {each.name: each.read(example.rows[each.name]).tolist() for each in example.card.model.all_inputs}

    def value_of(step, found, row):
        if step["op"] == "constant":
            return step["value"]
        if "of" in step:
            return OPERATORS[step["op"]](*(found[place] for place in step["of"]))
        x = cells[step["input"]][row]
        if step["op"] == "lookup":
            return [step["gap"], *step["values"], step["unseen"]][x]
        if math.isnan(x):
            return dict(zip(step["codes"], step["coded"], strict=True)).get(
                codes_of(np.array([x]))[0], step["gap"]
            )
        i = bisect_right(step["knots"], x) - 1
        return step["values"][0] if i < 0 else step["values"][i] + step["slopes"][i] * (x - step["knots"][i])

    for row in range(len(example.rows)):
        found = []
        for step in computation["steps"]:
            found.append(value_of(step, found, row))
        yield [found[place] for place in computation["outputs"]]
