"""Which of two classes is the case, by their names."""

import re
from collections.abc import Sequence
from typing import Any

from featurefront.tables.frames import words_of

_NOT = "no|non|not|never|without|kein|keine|nicht|ohne|sans|pas|sin|sem|nao|não|senza|geen|niet"
_NEGATED = re.compile(rf"^(?:{_NOT}|did not|didn t) | (?:free|negative|neg|absent|no)$")
_NO_CASE = re.compile(
    r"no|n|non|nein|nee|não|nao|false|falsch|faux|none|absent|neg(?:ati[vf][eo]?)?|healthy(?: \w+)?|ctrl|"
    r"controls?|hc|benign|normal|alive|living|survived|survivor|censored|good|ok|legit(?:imate)?|"
    r"genuine|ham|stayed|retained|other|gesund|kontrolle|gutartig|sain|témoin|sano|benigno|vivo"
)
_CASE = re.compile(
    r"yes|ja|oui|s[ií]m?|true|present|pos(?:iti[vf][eo]?)?|cases?|diseased?|sick|affected|abnormal|"
    r"malignant|cancer|tumou?r|dead|died|death|deceased|event|bad|default(?:ed)?|fraud|churn(?:ed)?|krank|malade"
)


def case_among(classes: Sequence[Any]) -> int | None:
    """Its place, or None if the names do not say.

    >>> case_among(["ckd", "notckd"]), case_among(["AD", "Control"]), case_among(["cat", "dog"])
    (0, 0, None)
    """
    if len(classes) != 2 or not all(isinstance(each, str) for each in classes):
        return None
    names = [words_of(each.replace("#", " ")) for each in classes]
    leanings = [_leaning(own, other) for own, other in (names, names[::-1])]
    return None if leanings[0] == leanings[1] else int(leanings[1] > leanings[0])


def _leaning(own: str, other: str) -> int:
    """Above 0 for a case. The opposite of "healthy" is one, though it is a negation."""
    if _NO_CASE.fullmatch(own) or _CASE.fullmatch(own):
        return 2 if _CASE.fullmatch(own) else -2
    # "Unstable" and "invalid" may well be the cases, so those prefixes do not count.
    negates = re.fullmatch(rf"(?:{_NOT}){re.escape(other.replace(' ', ''))}", own.replace(" ", ""))
    return -1 if negates or _NEGATED.search(own) else 0
