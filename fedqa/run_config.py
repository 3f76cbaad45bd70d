"""The settings and the run folder that Flower's run config asks for."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fedqa.config import DataSettings, Settings
from fedqa.errors import InputError
from fedqa.experiment import default_folder, load_settings, parse_changes


@dataclass(frozen=True)
class RunConfig:
    """The keys of `[tool.flwr.app.config]`. An empty one is not given, so its default applies."""

    experiment: str = ""
    data: str = ""
    out: str = ""
    rounds: str = ""
    set: str = ""
    sites: str = ""

    @classmethod
    def of(cls, values: Mapping[str, object]) -> "RunConfig":
        return cls(**{key: str(value) for key, value in values.items() if key in cls.__dataclass_fields__})

    def resolve(self) -> tuple[Settings, Path]:
        settings = load_settings(self.experiment, self._data_paths(), self._changes())
        if self.sites and not (self.sites.isdecimal() and int(self.sites)):
            raise InputError(f"sites must be the number of SuperNodes, not '{self.sites}'")
        if self.sites and settings.data.model_dump() != DataSettings().model_dump():
            raise InputError("with sites, the data and all data.* settings belong in each --node-config")
        return settings, Path(self.out or default_folder(settings)).expanduser().resolve()

    def relative_paths(self) -> list[str]:
        """Those whose meaning depends on the working folder."""
        # A backbone is a path only if that folder exists: otherwise it is a name on the hub.
        changed = [
            value
            for key, value in self._changes().items()
            if key.startswith(("data.clients.", "data.paths", "cache.folder", "plugins"))
            or (key == "backbone" and Path(value).is_dir())
        ]
        paths = [self.experiment, *self._data_paths(), *changed, self.out]
        return [path for path in paths if path and not Path(path).expanduser().is_absolute()]

    def _data_paths(self) -> list[str]:
        return [path for path in self.data.split(os.pathsep) if path]

    def _changes(self) -> dict[str, str]:
        try:
            assignments = shlex.split(self.set.replace("\\", "/") if os.name == "nt" else self.set)
        except ValueError as error:
            raise InputError(f"the run config's set cannot be split into KEY=VALUE pairs: {error}") from None
        return parse_changes(assignments) | ({"rounds": self.rounds} if self.rounds else {})
