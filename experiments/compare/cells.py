"""A cell is one run of a comparison: a variant's settings with one seed and one fold."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Self

from fedqa.config import MAY_CHANGE, Settings
from fedqa.experiment import flatten
from fedqa.seeds import derive_seed
from strategies.handshake import DATA_PLACES

_UNNAMED = MAY_CHANGE - {"rounds"} | {"seed"}
"""A shorter run is not the start of a longer one, whose step 2 begins later. So `rounds` is in the name."""


@dataclass(frozen=True)
class Cell:
    name: str
    settings: Settings = field(compare=False)

    @classmethod
    def of(cls, settings: Settings, stem: str, seed: int, fold: int | None) -> Self:
        name, changes = f"{stem}-seed{seed}", dict[str, Any](seed=seed)
        if fold is not None:
            name, changes["data"] = f"{name}-fold{fold}", settings.data.model_copy(update={"fold": fold})
        return cls(name, settings.model_copy(update=changes))

    @property
    def path(self) -> str:
        """From the comparison's folder."""
        return f"runs/{self.name}"


def stem(settings: Settings, own_keys: Collection[str]) -> str:
    """The start of a cell's name, which follows from its settings and not from the command around it.

    Hardware and the data's place count only among `own_keys`, where they are what is being compared.
    """
    named = sorted(
        (key, value)
        for key, value in flatten(settings.model_dump(mode="json", exclude_defaults=True)).items()
        if (key in own_keys and key != "seed")
        or not (key.partition(".")[0] in _UNNAMED or key.startswith(DATA_PLACES))
    )
    method = "".join(letter if letter.isalnum() else "-" for letter in settings.method)
    return f"{method}-{derive_seed(named) % 16**8:08x}"
