"""A digest of `result.json`, so that an edited run is refused rather than predicting otherwise."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

_OPEN = ("seal", "training_file")  # the table at that place is checked by its own hash


def seal_of(stored: Mapping[str, Any]) -> str:
    """The layout, the order of the keys and the spelling of a number, such as 1 for 1.0, play no part."""
    content = {name: value for name, value in stored.items() if name not in _OPEN}
    plain = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()
