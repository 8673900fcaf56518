import datetime
import gzip
import json
import sys
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from scipy import io, sparse

from featurefront.messages import InputError, Notice
from featurefront.reading import ReadOptions, load_table, read_table
from featurefront.tables import limits
from featurefront.tables.frames import levels_of

WRITTEN = pd.DataFrame(
    {
        "dose": [1.234, -999, 2.5, np.nan, 0.125, 7],
        "ward": [1, 2, 1, 3, 2, 1],
        "hcg": ["1.5", "1.99.", "<0.01", "3.25", "4.5", "NA"],
        "pain": ["None", "Mild", "unknown", "Mild", "None", " Mild "],
    }
)


def rows_of(frame):
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for (row, position), value in np.ndenumerate(np.array(rows_of(frame), dtype=object)):
        sheet.write(row, position, value)
    book.save(path)


def write_arff(frame, path):
    kinds = [f"@attribute {name} {'string' if name == 'pain' else 'real'}\n" for name in frame]
    path.write_text(
        f"@relation r\n{''.join(kinds)}@data\n{frame.to_csv(header=False, index=False, na_rep='?')}"
    )


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": lambda frame, path: write_xlsx(path, data=rows_of(frame)),
    "xls": write_xls,
    "parquet": pd.DataFrame.to_parquet,
    "arff": write_arff,
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


@pytest.fixture(params=WRITERS)
def written(request, tmp_path):
    path = tmp_path / f"table.{request.param}"
    WRITERS[request.param](WRITTEN, path)
    return path


def test_every_format_gives_one_table(written):
    with pytest.warns(
        Notice, match=r"'1\.99\.', '<0\.01' \(first on (row 2|line [38])\)\. Those were read as gaps"
    ):
        table = load_table(written, ReadOptions(missing={1: [-999], "*": ["unknown"]}, categorical=2))
    expected = {
        "dose": [1.234, np.nan, 2.5, np.nan, 0.125, 7],
        "ward": pd.Categorical([1, 2, 1, 3, 2, 1]),
        "hcg": [1.5, np.nan, np.nan, 3.25, 4.5, np.nan],
        "pain": ["None", "Mild", np.nan, "Mild", "None", "Mild"],
    }
    pd.testing.assert_frame_equal(table.frame.rename(columns=str.lower), pd.DataFrame(expected))
    assert [sum(counts.values()) for counts in table.gap_spellings.values()] == [2, 0, 3, 1]


@pytest.mark.parametrize(("limit", "message"), [("MAX_ROWS", "5 rows"), ("MAX_COLUMNS", "limit is 3")])
def test_every_format_keeps_the_limits(written, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 5 if limit == "MAX_ROWS" else 3)
    with pytest.raises(InputError, match=message):
        read_table(written)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "parquet", "sav", "dta", "xpt"])
def test_damaged_files_are_refused(tmp_path, suffix):
    path = tmp_path / f"table.{suffix}"
    WRITERS[suffix](WRITTEN, path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="cannot be read as"):
        read_table(path)


@pytest.mark.parametrize(
    ("suffix", "module", "extra"), [("parquet", "pyarrow.parquet", "parquet"), ("dta", "pyreadstat", "stats")]
)
def test_an_absent_reader_gives_the_pip_command(tmp_path, monkeypatch, suffix, module, extra):
    (path := tmp_path / f"table.{suffix}").touch()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "featurefront\[{extra}\]"'):
        read_table(path)


def test_sheets(tmp_path):
    write_xlsx(
        path := tmp_path / "book.xlsx", notes=[["a", "b"], [1, 2]], data=rows_of(WRITTEN[["dose", "ward"]])
    )
    with pytest.warns(Notice, match="'data', which is the fullest, and not 'notes'"):
        assert read_table(path).shape == (6, 2)
    assert read_table(path, sheet="notes").shape == read_table(path, sheet=1).shape == (1, 2)
    with pytest.raises(InputError, match="Did you mean 'data'"):
        read_table(path, sheet="Data")


def test_an_untidy_sheet(tmp_path):
    day = datetime.datetime(2021, 3, 4)
    rows = [
        ["Ward survey"],
        [],
        [None, "seen", "mass", "ratio", "site"],
        [None, day, 1.234, "#DIV/0!", "north"],
        [None, "pending", "2,5", 0.5, None],
        [None, day.replace(hour=9), "1,500", "=1/2", "south"],
    ]
    book = write_xlsx(path := tmp_path / "book.xlsx", data=rows)
    book["data"].merge_cells("E4:E5")
    book.save(path)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = load_table(path)
    parts = ["1 merged cell", "Ward survey", "1 formula in 'ratio'", "'pending' (first on line 5)"]
    assert all(part in str(each.message) for part, each in zip(parts, caught, strict=True))
    assert table.frame["seen"].tolist() == [day, pd.NaT, day.replace(hour=9)]
    assert table.frame["mass"].tolist() == [1.234, 2.5, 1.5]
    assert table.frame["site"].tolist() == ["north", "north", "south"]
    assert table.gap_spellings["ratio"] == {"#DIV/0!": 1, "": 1}


def test_a_far_cell_is_refused_but_far_formatting_is_not(tmp_path):
    book = write_xlsx(path := tmp_path / "book.xlsx", data=[["a", "b"], [1, 2]])
    book["data"]["XFD1048576"].number_format = "0.0"
    book.save(path)
    assert read_table(path).shape == (1, 2)
    book["data"]["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(InputError, match="more than 1,000,000 rows"):
        read_table(path)


def test_parquet_types(tmp_path):
    frame = pd.DataFrame(
        {
            "code": pd.Categorical(["a", "A", None]),
            "count": pd.array([1, None, 3], "Int64"),
            "single": np.float32([0.5, -99.9, 2]),
            "seen": pd.to_datetime(["2020-01-02", None, "1900-01-01"]),
            "long": 2**60 + np.arange(3),
        },
        index=pd.Index([7, 8, 9], name="patient"),
    )
    frame.to_parquet(path := tmp_path / "table.parquet")
    table = read_table(path, missing=[-99.9, "1900-01-01"])
    assert table.nunique().to_dict() == {
        "patient": 3,
        "code": 2,
        "count": 2,
        "single": 2,
        "seen": 1,
        "long": 3,
    }
    assert [dtype.kind for dtype in table.dtypes] == list("iOffMO")


ARFF = r"""% a comment
@RELATION r
@ATTRIBUTE 'a b' {0, 1, 'it\'s, so'} % another
@attribute n NUMERIC
@attribute seen date "yyyy-MM-dd"
@DATA
'it\'s, so', 1.5 ,2020-01-02 % a third
{1 4, 2 ?}
1 ? "2020-01-03"
"""


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_arff(read, pack):
    table = read(pack(ARFF.encode()))
    assert table["a b"].tolist() == ["it's, so", "0", "1"]
    assert table["n"].fillna(-1).tolist() == [1.5, 4, -1]
    assert table["seen"].dt.day.fillna(-1).tolist() == [2, -1, 3]


@pytest.mark.parametrize("line", ["1,2", "1,2,?,{x}", "1,2,?,4,{3}", "'1,2,?", "{3 1}"])
def test_bad_arff_lines(read, line):
    with pytest.raises(InputError, match="Line 10 "):
        read(ARFF + line)
    assert len(read(ARFF + line, "line 10", skip_bad_lines=True)) == 3


def test_undeclared_arff_level(read):
    assert read(ARFF + "7,1,?", "@attribute line lacks: '7'")["a b"].nunique() == 4


def test_spss_labels_and_missing_values(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 9, 3], "scale": [1, 3, 5, 98]}, dtype=float)
    labels = {"sex": {1: "male", 2: "female", 3: "other", 9: "refused"}, "scale": {1: "never", 5: "always"}}
    ranges = {"sex": [9], "scale": [{"lo": 97, "hi": 99}]}
    pyreadstat.write_sav(
        frame, path := tmp_path / "t.sav", variable_value_labels=labels, missing_ranges=ranges
    )
    table = load_table(path)
    assert table.frame["sex"].cat.categories.tolist() == ["female", "male", "other"]
    assert table.frame["scale"].dropna().tolist() == [1, 3, 5]
    assert table.gap_spellings == {"sex": {"9": 1}, "scale": {"98": 1}}
    for gap in (3, "other"):
        assert read_table(path, missing={"sex": [gap]})["sex"].dropna().tolist() == ["male", "female"]
    assert read_table(path, not_missing={"sex": [9]})["sex"][2] == "refused"


def test_stata_tagged_missing_values(tmp_path):
    frame = pd.DataFrame({"age": [31.5, "a", 40.0, np.nan], "seen": [datetime.date(2020, 1, 2)] * 4})
    pyreadstat.write_dta(frame, path := tmp_path / "t.dta", missing_user_values={"age": ["a"]})
    table = load_table(path)
    assert table.frame["age"].dropna().tolist() == [31.5, 40]
    assert table.gap_spellings["age"] == {".a": 1, "": 1}
    assert table.frame["seen"].dtype.kind == "M"


@pytest.mark.parametrize("form", [np.uint8, sparse.csc_array])
@pytest.mark.parametrize("Y", [[1, 2, 1], np.array(["a", "bb", "a"], dtype=object)])
def test_matlab(tmp_path, form, Y):
    io.savemat(path := tmp_path / "t.mat", {"X": form(np.array([[0.0, 255], [1, 3], [2, 0]])), "Y": Y})
    assert read_table(path, missing=255).fillna(-1).to_dict("list") == {
        "1": [0, 1, 2],
        "2": [-1, 3, 0],
        "Y": list(Y),
    }


@pytest.mark.parametrize(
    ("variables", "message"), [({"data": [1]}, "holds 'data'"), ({"X": np.eye(3), "Y": [1, 2]}, "Y has 2")]
)
def test_unusable_matlab(tmp_path, variables, message):
    io.savemat(path := tmp_path / "t.mat", variables)
    with pytest.raises(InputError, match=message):
        read_table(path)


def inherited(path, **options):
    return json.loads(json.dumps(load_table(path, ReadOptions(**options)).declarations()))


def test_a_new_file_inherits_declarations(save):
    earlier = inherited(save("a,b,c\n0,01,1.5\n5,02,2\n6,03,-9\n"), missing={1: 0, "last": -9}, categorical=2)
    with pytest.warns(Notice, match="'<1'.*read as gaps"):
        table = load_table(save("c,b\n-9,2.0\n<1,1\n"), ReadOptions(inherited=earlier, header=True)).frame
    assert table["c"].isna().all()
    assert table["b"].cat.categories.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("01 2 x", "1.0 02", ["1", "2"]),
        ("\xe9 x", "e\u0301 x", ["x", "\xe9"]),
        ("1 2", "01 1 2.0 x", ["1", "2", "x"]),
        ("008 8 250.1 250.10", "008 250.10", ["008", "250.10"]),
    ],
)
def test_level_names_do_not_drift(save, first, second, names):
    def file(cells):
        return save("code,n\n" + "".join(f"{cell},1\n" for cell in cells.split()))

    earlier = inherited(file(first), categorical="code", header=True)
    table = load_table(file(second), ReadOptions(inherited=earlier, header=True))
    assert levels_of(table.frame["code"])[1] == names


def test_an_opendocument_sheet(tmp_path):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    names = [
        f'<table:table-cell office:value-type="string"><text:p>{name}</text:p></table:table-cell>'
        for name in "ab"
    ]
    numbers = [f'<table:table-cell office:value-type="float" office:value="{each}.5"/>' for each in range(4)]
    rows = "".join(
        f"<table:table-row>{''.join(cells)}</table:table-row>" for cells in (names, numbers[:2], numbers[2:])
    )
    spaces = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path := tmp_path / "table.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{space}:manifest:1.0"/>')
        file.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="s">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert read_table(path).to_dict("list") == {"a": [0.5, 2.5], "b": [1.5, 3.5]}
