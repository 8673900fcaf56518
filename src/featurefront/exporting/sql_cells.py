"""How the query reads a cell: as a gap, a number, a date or a level."""

import sys
from collections import Counter
from collections.abc import Sequence

from featurefront.exporting.spellings import PADDING, gap_keys, number_places, text_places
from featurefront.exporting.sql_text import case, double, indented, is_among, sql_name, sql_number, sql_text
from featurefront.model.inputs import TRUTHS, Input
from featurefront.tables.frames import level_name

_DIGITS = "0123456789"
_ZONES = ("", "Z", *(sign + form for sign in "+-" for form in ("00", "0000", "00:00")))
_NO_DAYS = ("02-30", "02-31", "04-31", "06-31", "09-31", "11-31")


def _column(feature: Input) -> str:
    """With its table, or SQLite would take the name of an absent column for text."""
    return f"input.{sql_name(feature.name)}"


def _as_text(feature: Input) -> str:
    """Joined to nothing, since in SQLite a cast alone keeps a collation that ignores letter case."""
    return f"(CAST({_column(feature)} AS TEXT) || '')"


def _folded(text: str) -> str:
    return f"LOWER(TRIM({text}, {sql_text(PADDING)}))"


def _whole(text: str) -> str:
    return f"CASE WHEN {text} LIKE '%.%' THEN RTRIM(RTRIM({text}, '0'), '.') ELSE {text} END"


def gap_flag(feature: Input) -> str:
    """1 for NULL and for a gap's word. A number's or a date's code is found by its value, in the curve."""
    text = _as_text(feature)
    tests = [f"{_column(feature)} IS NULL"]
    if words := gap_keys(feature):
        tests.append(is_among(_folded(text), map(sql_text, words)))
    if feature.kind == "level" and feature.gap_numbers:
        tests.append(is_among(_whole(text), (sql_text(level_name(code)) for code in feature.gap_numbers)))
    return case("", [(test, 1) for test in tests], "0")


def cell_value(feature: Input, may_be_boolean: bool) -> str:
    """A number, a date's seconds or a level's place. NULL for a cell that is none of these."""
    column, text = _column(feature), _as_text(feature)
    if feature.kind == "level":
        return _place(text, feature.levels)
    if feature.kind == "date":
        return _date(f"TRIM({text})")
    if may_be_boolean:
        return _truth_or_number(f"LOWER({text})")
    # SQLite would cast a word to 0, but sorts it after all numbers, as the others do NaN.
    low, high = (double(sql_number(sign * sys.float_info.max * 0.999)) for sign in (-1, 1))
    return f"CASE WHEN {column} BETWEEN {low} AND {high}\n  THEN {double(column)} END"


def _truth_or_number(text: str) -> str:
    """Through text, the only type to which PostgreSQL casts both a boolean and a number without loss."""
    rest = f"LTRIM(LTRIM({text}, '-'), '{_DIGITS}')"
    exponent = f"CASE WHEN {rest} LIKE '.%' THEN LTRIM(SUBSTR({rest}, 2), '{_DIGITS}') ELSE {rest} END"
    tests = [
        f"TRIM({text}, '-.e+') <> '' AND {text} NOT LIKE '--%'",
        f"RTRIM({exponent}, '{_DIGITS}') IN ('', 'e-', 'e+')",
    ]
    truths = [(f"{text} = '{word}'", double(str(value))) for word, value in TRUTHS.items()]
    return case("", [*truths, ("\n  AND ".join(tests), double(text))])


def _place(text: str, levels: Sequence[str]) -> str:
    tables = {
        text: {level: place for place, level in enumerate(levels, start=1)},
        _folded(text): text_places(levels),
        _whole(text): {level_name(value): place for value, place in number_places(levels).items()},
    }
    lookups = [
        case(subject, ((sql_text(key), place) for key, place in table.items()))
        for subject, table in tables.items()
        if table
    ]
    # DuckDB keeps a collation through any expression, but does not use it in REPLACE.
    uses = Counter(level.lower() for level in levels)
    if twins := [
        (f"LENGTH({text}) = {len(level)} AND REPLACE({text}, {sql_text(level)}, '') = ''", place)
        for place, level in enumerate(levels, start=1)
        if uses[level.lower()] > 1
    ]:
        lookups.insert(0, case("", twins))
    return "COALESCE(\n" + indented(",\n".join([*lookups, "0"])) + "\n)" if lookups else "0"


def _shape(text: str) -> str:
    """With 0 for each digit, since the databases share no regular expressions."""
    for digit in _DIGITS[1:]:
        text = f"REPLACE({text}, '{digit}', '0')"
    return text


def _date(text: str) -> str:
    """From ISO 8601 text, since the databases share no function of dates. Its form is checked first."""

    def part(start: int, length: int = 2, of: str = text) -> str:
        return double(f"'0' || SUBSTR({of}, {start}, {length})")

    tail = f"SUBSTR({text}, 17)"
    suffix = f"LTRIM({tail}, ':.{_DIGITS}')"
    seconds, zone = f"SUBSTR({tail}, 1, LENGTH({tail}) - LENGTH({suffix}))", f"LTRIM({suffix})"
    forms = ("0000-00-00", "0000-00-00 00:00", "0000-00-00T00:00")
    has_form = [
        is_among(_shape(f"SUBSTR({text}, 1, 16)"), map(sql_text, forms)),
        f"{_shape(f'SUBSTR({seconds}, 1, 4)')} IN ('', ':00', ':00.')",
        f"LTRIM(SUBSTR({seconds}, 5), '{_DIGITS}') = ''",
        is_among(_shape(zone), map(sql_text, _ZONES)),
    ]
    digits, year = f"REPLACE({zone}, ':', '')", part(1, 4)
    every = {n: f"{n} * FLOOR({year} / {n}) = {year}" for n in (4, 100, 400)}
    is_leap = f"{every[400]} OR {every[4]} AND NOT {every[100]}"
    exists = [
        f"{year} > 0 AND {part(6)} BETWEEN 1 AND 12 AND {part(9)} BETWEEN 1 AND 31",
        "NOT " + is_among(f"SUBSTR({text}, 6, 5)", map(sql_text, _NO_DAYS)),
        f"(SUBSTR({text}, 6, 5) <> '02-29' OR {is_leap})",
        f"{part(12)} < 24 AND {part(15)} < 60 AND {part(2, of=seconds)} < 60",
        f"{part(2, of=digits)} < 24 AND {part(4, of=digits)} < 60",
    ]
    months = f"(12 * {year} + {part(6)} - 3)"  # since a March, so that a leap day ends its year
    value = [
        f"86400 * (FLOOR(367 * ({months} + 1) / 12)",
        f"- 2 * FLOOR({months} / 12)",
        *(f"{sign} FLOOR({months} / {12 * years})" for sign, years in (("+", 4), ("-", 100), ("+", 400))),
        f"+ {part(9)} - 719499)",
        f"+ 3600 * {part(12)} + 60 * {part(15)} + {part(2, 12, seconds)}",
        f"+ CASE WHEN {zone} LIKE '-%' THEN 60 ELSE -60 END",
        f"* (60 * {part(2, of=digits)} + {part(4, of=digits)})",
    ]
    checked = case("", [("\n  AND ".join(exists), "\n  ".join(value))])
    return case("", [("\n  AND ".join(has_form), checked)])
