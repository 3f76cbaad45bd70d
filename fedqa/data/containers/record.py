"""What every type of file yields."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Record:
    """A table's row or a JSON object. `place` is where its owner finds it; `fault` is why it is unusable."""

    place: str
    values: dict[str, Any]
    fault: str | None = None
