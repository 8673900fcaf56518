"""The other forms of an input's levels, as tables for a format that cannot fold text as Python does.

Python's own matching decides each entry. A place counts the levels from 1.
"""

import string
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from featurefront.model.inputs import Input
from featurefront.tables.preparation import encode_levels

PADDING = " \t\n\r\xa0"
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def places_of(values: Iterable[Any], levels: Sequence[str]) -> list[int]:
    """0 for an unseen level."""
    return list((encode_levels(pd.Series(list(values)), list(levels)) % (len(levels) + 1)).tolist())


def text_places(levels: Sequence[str]) -> dict[str, int]:
    """By what is left of a cell without padding and in lower case, even if only ASCII is lowered.

    >>> text_places(["No ", "True", "É"])
    {'1': 2, 'no': 1, 'true': 2, 'É': 3, 'é': 3}
    """
    ordered = sorted({"0", "1", "true", "false"}.union(*map(_lowered_forms, levels)))
    places = places_of((f"\x1f{key}\x1f" for key in ordered), levels)  # padded, so that none is exact
    return {key: place for key, place in zip(ordered, places, strict=True) if place}


def gap_keys(feature: Input) -> list[str]:
    """The words for a gap, as such cells are left."""
    declared = [word for word in feature.missing if word.casefold() in feature.gap_words]
    return sorted({key for word in (*feature.gap_words, *declared) for key in _lowered_forms(word)})


def _lowered_forms(text: str) -> set[str]:
    text = text.strip()
    forms = (text, text.lower(), text.upper(), text.title(), text.casefold())
    return {key for form in forms for key in (form.lower(), form.translate(_ASCII_LOWER))}


def number_places(levels: Sequence[str]) -> dict[float, int]:
    """By the value of a cell that holds a number.

    >>> number_places(["02", "False", "x"])
    {0.0: 2, 2.0: 1}
    """
    values = pd.to_numeric(pd.Series(["0", "1", *levels], dtype=object), errors="coerce").to_numpy(float)
    numbers = np.unique(values[np.isfinite(values)]).tolist()
    return {key: place for key, place in zip(numbers, places_of(numbers, levels), strict=True) if place}
