"""Names, literals and CASE, in the SQL that SQLite, DuckDB and PostgreSQL share."""

from collections.abc import Iterable

NEW_LINE = "\0"  # while the text is built, a line break inside a literal, which must not be indented


def indented(text: str) -> str:
    return "\n".join(f"  {line}" for line in text.split("\n"))


def sql_name(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\n", NEW_LINE) + '"'


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\n", NEW_LINE) + "'"


def sql_number(value: float) -> str:
    """With an exponent, or DuckDB would take it for a decimal of few digits."""
    text = repr(float(value))
    return text if "e" in text else f"{text}e0"


def double(value: str) -> str:
    return f"CAST({value} AS DOUBLE PRECISION)"


def is_among(value: str, items: Iterable[str]) -> str:
    return f"{value} IN ({', '.join(items)})"


def case(subject: str, branches: Iterable[tuple[object, object]], otherwise: str = "") -> str:
    lines = [f"WHEN {test} THEN {value}" for test, value in branches]
    if otherwise:
        lines.append(f"ELSE {otherwise}")
    return f"CASE {subject}".rstrip() + "\n" + indented("\n".join(lines)) + "\nEND"
