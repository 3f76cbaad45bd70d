"""What a user asks to have compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from fedqa.errors import InputError
from fedqa.seeds import derive_seed

Changes = dict[str, Any]
Choices = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Request:
    experiment: str | Path | None = None
    data: Sequence[str | Path] = ()
    changes: Changes = field(default_factory=dict)
    """For every variant."""
    vary: Choices = field(default_factory=dict)
    also: Sequence[Mapping[str, Any]] = ()
    """Single variants besides the grid. Each may have `seeds` of its own."""
    tune: Choices = field(default_factory=dict)
    seeds: int = 1
    folds: int | None = None

    def __post_init__(self) -> None:
        for option, choices in (("--vary", self.vary), ("--tune", self.tune)):
            for key, values in choices.items():
                if not isinstance(values, list | tuple | range) or not values or "" in values:
                    raise InputError(f"{option} {key} needs a list of values, none of them empty")
        for key in self.tune:
            if key in self.vary:
                raise InputError(f"{key} cannot be both varied and tuned")
            if key in ("method", "seed") or (key.startswith("data.") and key != "data.max_train"):
                raise InputError(f"{key} cannot be tuned on validation; compare its values with --vary")
        own_keys = {key for changes in (self.vary, self.tune, *self.also) for key in changes}
        if "task" in own_keys:
            raise InputError("the scores of different tasks cannot be compared; choose one with --set task=")
        if "target" in own_keys:
            raise InputError("a target needs no runs of its own; give several as --target A,B,C")
        if self.folds is not None:
            whole_number("--folds", self.folds, least=2)
            if clash := {"data.folds", "data.fold"} & (own_keys | self.changes.keys()):
                raise InputError(f"--folds sets {min(clash)} itself")

    def variants(self) -> Iterator[tuple[Changes, int]]:
        """Each one's own changes and its number of seeds: the grid, then the single ones."""
        for changes in (*grid(self.vary), *map(dict, self.also)):
            seeds = whole_number("seeds", changes.pop("seeds", self.seeds))
            yield changes, seeds

    def default_folder(self) -> Path:
        """Named after what all variants share, so that a command with more of them finds the same runs."""
        shared = sorted((key, str(value)) for key, value in self.changes.items() if key != "target")
        purpose = (str(self.experiment), [str(path) for path in self.data], shared, self.folds)
        return Path("runs") / f"comparison-{derive_seed(purpose) % 16**6:06x}"


def grid(choices: Choices) -> list[Changes]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def whole_number(name: str, given: object, least: int = 1) -> int:
    if not str(given).isdecimal() or int(str(given)) < least:
        raise InputError(f"{name} must be a whole number from {least}, not '{given}'")
    return int(str(given))
