"""Each format, held to what its own specification says."""

import datetime
import json
import struct

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy import io

from featurefront.messages import InputError, Notice
from featurefront.reading import ReadOptions, load_table, read_table

ADDRESSES = 'age,address,y\n31,"12 High St, Flat 2\nLeeds, UK",a\n40,York,b\n'


def arff(attributes, *rows):
    declared = [f"@attribute {each}" for each in attributes]
    return "\n".join(["@relation r", *declared, "@data", *rows])


def cells(column):
    return column.astype(object).where(column.notna(), None).tolist()


@pytest.mark.parametrize("more", [0, 5000])
def test_each_line_of_a_cell_may_have_enough_commas(read, more):
    table = read(ADDRESSES + "52,Hull,a\n" * more)
    assert (table["address"][0], len(table)) == ("12 High St, Flat 2\nLeeds, UK", 2 + more)


def test_a_cell_whose_lines_look_like_rows_gets_a_notice(read):
    assert len(read('a,b,c\n1,x,2\n3,"x,4\n5,y,6\n7,z",8\n', "look like rows (from line 3)")) == 2


def test_quotes_against_the_rules_do_not_swallow_rows(read):
    with pytest.raises(InputError, match="Line 3 opens a quote"):
        read('a,b,c\n1,x,2\n3,"x,4\n5,y,6\n7,"z,8\n')


def test_declared_levels_are_not_gaps(read):
    text = arff(["region {NA,EU,'?',?}", "note string"], "NA,NA", "EU,'?'", "?,x", "'?',x")
    assert cells(read(text)["region"]) == ["NA", "EU", None, "'?'"]
    assert cells(read(text)["note"]) == [None, None, "x", "x"]
    assert cells(read(text, missing="na")["region"])[0] is None


def test_declared_levels_survive_in_new_rows(save):
    earlier = load_table(save(arff(["a {NA,b,B}", "n real"], "NA,1", "b,2", "B,3"))).declarations()
    options = ReadOptions(inherited=json.loads(json.dumps(earlier)), header=True)
    assert cells(load_table(save("a,n\nNA,1\nB,2\nb,3\n,4\n"), options).frame["a"]) == ["NA", "B", "b", None]


def test_a_parquet_category_is_not_a_gap(tmp_path):
    pd.DataFrame({"a": pd.Categorical(["NA", None, "null"])}).to_parquet(path := tmp_path / "t.parquet")
    assert cells(read_table(path)["a"]) == ["NA", None, "null"]


@pytest.fixture
def spss_file(tmp_path):
    frame = pd.DataFrame(
        {
            "region": [1.0, 2, 1],
            "code": ["NA", "EU", "EU"],
            "size": ["M", "m", "l"],
            "took": [3600.0, 90_000, 999],
        }
    )
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "t.sav",
        variable_value_labels={"region": {1: "NA", 2: "EU"}, "code": {"NA": "America", "EU": "Europe"}},
        missing_ranges={"size": ["M"], "took": [999]},
        variable_format={"took": "TIME8"},
    )
    return path


def test_spss_labels_missing_values_and_durations(spss_file):
    assert {name: cells(values) for name, values in read_table(spss_file).items()} == {
        "region": ["NA", "EU", "NA"],
        "code": ["America", "Europe", "Europe"],
        "size": [None, "m", "l"],
        "took": [3600, 90_000, None],
    }


def test_a_label_that_makes_a_gap_in_a_scale_gets_a_notice(tmp_path):
    labels = {"age": {999: "N/A"}}
    pyreadstat.write_sav(
        pd.DataFrame({"age": [31.0, 999]}), path := tmp_path / "t.sav", variable_value_labels=labels
    )
    with pytest.warns(Notice, match="labelled 'N/A' were read as gaps.*--not-missing"):
        assert cells(read_table(path)["age"]) == [31, None]
    assert cells(read_table(path, not_missing="N/A")["age"]) == [31, 999]


@pytest.mark.parametrize(
    ("kind", "form", "unit"), [("dta", "%tcHH:MM:SS", 1000), ("xport", "TIME8", 1), ("sav", "DTIME11", 1)]
)
def test_durations_are_seconds(tmp_path, kind, form, unit):
    frame, path = (
        pd.DataFrame({"took": np.array([np.nan, 3600, 90_000]) * unit, "n": 1}),
        tmp_path / f"t.{kind}",
    )
    getattr(pyreadstat, f"write_{kind}")(frame, path, variable_format={"took": form})
    assert cells(read_table(path)["took"]) == [None, 3600, 90_000]


@pytest.mark.parametrize("is_tagged", [False, True])
def test_stata_floats_match_as_they_are_shown(tmp_path, is_tagged):
    pd.DataFrame({"x": np.float32([1.5, 99.9, 7])}).to_stata(path := tmp_path / "t.dta", write_index=False)
    if is_tagged:  # 7 becomes .a
        path.write_bytes(path.read_bytes().replace(struct.pack("<f", 7), struct.pack("<I", 0x7F000800)))
    assert cells(read_table(path, missing=[99.9])["x"]) == [1.5, None, None if is_tagged else 7]


@pytest.mark.parametrize(
    ("declared", "cell", "hour"),
    [
        ('date "yyyyMMdd"', "20200304", 0),
        ("DATE dd/MM/yy % day first", "04/03/20", 0),
        ("date 'MMM d, yyyy h a'", "'Mar 4, 2020 5 PM'", 17),
        ("date \"yyyyMMdd'T'HH\"", "20200304T09", 9),
        ("date % the default", "2020-03-04T09:00:00", 9),
    ],
)
def test_arff_dates(read, declared, cell, hour):
    table = read(arff([f"seen {declared}", "n real"], f"{cell},1", "?,2"))
    assert cells(table["seen"]) == [datetime.datetime(2020, 3, 4, hour), None]


@pytest.mark.parametrize("pattern", ["yyyyww", "yyyyMMyy"])
def test_an_unknown_date_format_is_no_measurement(read, pattern):
    assert read(arff([f"seen date {pattern}"], "202011"), "is not known")["seen"].dtype == "category"


@pytest.mark.parametrize(
    "row",
    [
        "b,2%note",
        "b,2% it's, 'so'",
        "b 2 % a, b",
        "{0 b, 1 2} % note",
        "{0 b,1 2}%",
        "'b','2'%{3}",
        r"'\142',2",
    ],
)
def test_arff_comments_and_escapes(read, row):
    assert read(arff(["a {a b}", "n real"], row)).to_numpy().tolist() == [["b", 2]]


def test_a_bare_percentage_is_no_comment(read):
    table = read(arff(["n real", "a {0%-4%,5%-9%}"], "12%,5%-9%", "50%,0%-4% % note"))
    assert table.to_numpy().tolist() == [[0.12, "5%-9%"], [0.5, "0%-4%"]]


def test_arff_weights_become_a_column(read):
    text = arff(["n real", "y {a,b}"], "1,a,{2}", "2,b", "{0 3}, {0.5} % note", "4 b {3}")
    table = read(text, "the column 'sample_weight'")
    assert list(table.items())[1][1].tolist() == [2, 1, 0.5, 3]
    assert (list(table), cells(table["y"])) == (["n", "sample_weight", "y"], list("abab"))


@pytest.mark.slow
def test_a_weighted_arff_file_is_fitted_and_applied(run, save, tmp_path):
    rows = [f"{'NA' if n % 2 else 'EU'},{n % 7},{'ab'[n % 2 and n > 9]},{{{1 + n % 3}}}" for n in range(90)]
    path = save(arff(["region {NA,EU}", "n real", "y {a,b}"], *rows))
    options = ["--weight", "sample_weight", "--no-estimate", "--out", tmp_path / "run"]
    assert run("fit", path, "--target", "last", *options).status == 0
    run("apply", tmp_path / "run", save("region,n\nNA,1\nEU,1\n"), "--predict", "--out", tmp_path / "p.csv")
    written = pd.read_csv(tmp_path / "p.csv", keep_default_na=False)
    assert written.iloc[:, [0, -1]].to_numpy().tolist() == [["NA", "b"], ["EU", "a"]]


def matlab_string(name):
    """As MATLAB stores one: an object without dimensions, which points into the file's workspace."""

    def element(kind, content):
        return struct.pack("=II", kind, len(content)) + content + bytes(-len(content) % 8)

    def flags(kind):
        return element(6, struct.pack("=II", kind, 0))

    pointer = flags(13) + element(5, struct.pack("=ii", 1, 1)) + element(1, b"") + element(6, bytes(4))
    names = b"".join(element(1, text) for text in (name, b"MCOS", b"string"))
    return element(14, flags(17) + names + element(14, pointer))


def test_matlab_strings(tmp_path):
    def saved(*strings, **variables):
        io.savemat(path := tmp_path / "t.mat", variables)
        content = path.read_bytes()
        path.write_bytes(content[:128] + b"".join(map(matlab_string, strings)) + content[128:])
        return path

    assert read_table(saved(b"note", b"unit", X=np.eye(3), Y=[1, 2, 1])).shape == (3, 4)
    with pytest.warns(Notice, match=r"cellstr\(Y\)"):
        assert read_table(saved(b"Y", X=np.eye(3))).shape == (3, 3)
    with pytest.raises(InputError, match=r"it holds 'Y'.*table2array"):
        read_table(saved(b"X", Y=[1, 2]))
