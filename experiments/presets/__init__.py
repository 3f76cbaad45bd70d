"""Experiments that can be run by name."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fedqa.config import Settings
from fedqa.experiment import load_settings


def resolve_settings(
    experiment: str | Path | None = None,
    data: Sequence[str | Path] = (),
    changes: Mapping[str, Any] | None = None,
) -> Settings:
    """The settings of an experiment file or a preset, with `data` and `changes` on top."""
    return load_settings(experiment, data, changes)
