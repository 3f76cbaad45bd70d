"""Experiments that can be run by name. Those that name files read what `fedqa data fetch` downloads."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from experiments.fetch import data_set_folder
from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.experiment import load_settings

PRESETS = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def resolve_settings(
    experiment: str | Path | None = None,
    data: Sequence[str | Path] = (),
    changes: Mapping[str, Any] | None = None,
) -> Settings:
    """The settings of an experiment file or a preset, with `data` and `changes` on top."""
    if experiment is None or Path(experiment).is_file():
        return load_settings(experiment, data, changes)
    name = str(experiment)
    if name not in PRESETS:
        raise InputError(
            f"'{name}' is neither an experiment file nor a preset ({', '.join(PRESETS)}); "
            "data goes after --data"
        )
    fetched = {} if data else _fetched_files(name)
    settings = load_settings(PRESETS[name], data, {**fetched, **(changes or {})})
    if any(not path.exists() for key, path in fetched.items() if key not in (changes or {})):
        raise InputError(f"the preset '{name}' needs its data: run `fedqa data fetch {name}` first")
    return settings


def _fetched_files(name: str) -> dict[str, Path]:
    """A preset names its files as neighbours, so that a copy of it works beside them."""
    return {
        f"data.clients.{client}.{split}": data_set_folder(name) / Path(path).name
        for client, files in load_settings(PRESETS[name]).data.clients.items()
        for split, path in files.model_dump(exclude_none=True).items()
    }
