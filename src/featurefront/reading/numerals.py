"""The ways people spell numbers."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

OTHER_MARK = {".": ",", ",": "."}
CURRENCY_SIGNS = "$€£¥₹₩₽"

_MINUS = "-\N{MINUS SIGN}\N{EN DASH}"
_SPACE = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_CURRENCY = f"(?:[{CURRENCY_SIGNS}]|R\\$|US\\$|USD|EUR|GBP|CHF)"


def _grammar(mark: str) -> str:
    group = f"[{OTHER_MARK[mark]}{_SPACE}'\N{RIGHT SINGLE QUOTATION MARK}]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    if mark == ".":
        whole += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # lakhs and crores
    digits = rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][{_MINUS}+]?\d+)?"
    sign, pad = f"[{_MINUS}+]", f"[{_SPACE}]*"
    amount = f"(?:{_CURRENCY}{pad}{sign}?|{sign}(?:{_CURRENCY}{pad})?)?{digits}(?:{pad}(?:%|{_CURRENCY}))?"
    trailing_minus = rf"(?:{whole})[{mark}]\d+-"  # only after decimals: "2-" may be a grade
    return rf"(?:{amount}|{trailing_minus}|(?:{_CURRENCY}{pad})?\({amount}\))"


_GRAMMAR = {mark: _grammar(mark) for mark in OTHER_MARK}
_NUMBER = {mark: re.compile(grammar) for mark, grammar in _GRAMMAR.items()}
_ANY_NUMBER = re.compile("|".join(_GRAMMAR.values()) + r"|[+-]?(?i:inf|infinity)")
_PROOF = {
    mark: re.compile(f"^(?=.*[.,])(?!{_GRAMMAR[other]}$){_GRAMMAR[mark]}$", re.MULTILINE)
    for mark, other in OTHER_MARK.items()
}
_TWO_GROUPS = {mark: re.compile(rf"[{other}]\d{{2,3}}[{other}]") for mark, other in OTHER_MARK.items()}
_DECORATION = {mark: re.compile(rf"{_CURRENCY}|[^\deE+{mark}-]") for mark in OTHER_MARK}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~"))}
_TO_ASCII = _FULL_WIDTH | dict.fromkeys(map(ord, _MINUS), ord("-"))


def currencies_in(text: str) -> list[str]:
    """
    >>> currencies_in("$3 USD 4"), currencies_in("3 EUR R$4")
    (['$'], ['R$', '€'])
    """
    found = (
        set(re.findall(_CURRENCY, text)) if any(sign in text for sign in CURRENCY_SIGNS + "UGC") else set()
    )
    return sorted({{"US$": "$", "USD": "$", "EUR": "€", "GBP": "£"}.get(sign, sign) for sign in found})


def is_number(cell: str) -> bool:
    return _ANY_NUMBER.fullmatch(cell) is not None


def parse_number(cell: str, mark: str = ".") -> float:
    """The value, read with this decimal mark or else the other one; NaN if it is not a number.

    >>> [parse_number(cell) for cell in ("1,234.5", "12.5%", "($3)", "1,5", "1.99.")]
    [1234.5, 0.125, -3.0, 1.5, nan]
    """
    cell = cell.translate(_TO_ASCII)
    for candidate in (mark, OTHER_MARK[mark]):
        if _NUMBER[candidate].fullmatch(cell):
            plain = _DECORATION[candidate].sub("", cell).replace(",", ".")
            plain = plain.removesuffix("-")
            if "%" in cell:  # shift the exponent: dividing would round twice
                digits, _, exponent = plain.lower().partition("e")
                power = max(-1e6, min(float(exponent or 0), 1e6))  # int() refuses thousands of digits
                plain = f"{digits}e{power - 2:.0f}"
            return -abs(float(plain)) if cell.endswith((")", "-")) else float(plain)
    return math.nan


def parse_plain(cells: Sequence[str], mark: str) -> NDArray[np.float64]:
    """The quick first pass: NaN for all but undecorated numbers."""
    if mark == ",":
        cells = [cell.replace(".", "_").replace(",", ".") for cell in cells]
    return np.fromiter(map(_plain, cells), dtype=np.float64, count=len(cells))


def _plain(cell: str) -> float:
    try:
        return math.nan if "_" in cell else float(cell)  # Python reads "1_2" as 12
    except ValueError:
        return math.nan


def proven_marks(cells: Sequence[str]) -> dict[str, str]:
    """Each decimal mark that some cell cannot be read without, with that cell.

    >>> proven_marks(["1.234", "7"]), proven_marks(["1.234", "7,5"])
    ({}, {',': '7,5'})
    """
    text = "\n".join(cells)
    possible = [
        mark
        for mark, other in OTHER_MARK.items()
        if mark in text or (other in text and _TWO_GROUPS[mark].search(text))
    ]
    return {mark: proof[0] for mark in possible if (proof := _PROOF[mark].search(text))}


def is_ambiguous(cell: str) -> bool:
    """Whether the value depends on the decimal mark, as that of 1.234 does."""
    return ("." in cell or "," in cell) and all(number.fullmatch(cell) for number in _NUMBER.values())
