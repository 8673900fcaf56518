"""The patterns of Java's SimpleDateFormat, in which ARFF declares its dates."""

import re

_PART = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.", re.DOTALL)
# For a letter that stands once, twice, three times, and more often.
_DIRECTIVES = {"y": "YyYY", "Y": "YyYY", "M": "mmbB", "L": "mmbB", "E": "aaaA"} | {
    letter: directive * 4 for letter, directive in zip("dDHhmsSazZX", "djHIMSfpZzz", strict=True)
}


def strptime_format(pattern: str) -> str | None:
    """None if the pattern has a field that strptime lacks, a field twice, or none.

    >>> strptime_format("d MMM yy 'at' HH:mm"), strptime_format("yyyy-ww")
    ('%d %b %y at %H:%M', None)
    """
    form, fields = "", []
    for part in _PART.finditer(pattern):
        if not part[1]:
            form += re.sub("'('?)", r"\1", part[0]).replace("%", "%%")
        elif part[1] in _DIRECTIVES:
            directives = _DIRECTIVES[part[1]]
            fields.append(directives[0].replace("Z", "z"))
            form += "%" + directives[min(len(part[0]), 4) - 1]
        else:
            return None
    return form if 0 < len(fields) == len(set(fields)) else None
