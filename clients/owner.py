"""What a site's owner says in the SuperNode's `--node-config`: the only source of its paths."""

import re
from collections.abc import Mapping
from pathlib import Path

from fedqa.config import Settings
from fedqa.envelope import RUN_NAME
from fedqa.errors import InputError
from fedqa.run_config import RunConfig

KEYS = ("data", "state", "experiment", "set")


def read_node_config(values: Mapping[str, object], run: object) -> tuple[Settings, Path]:
    """The owner's settings, and the folder for the run that the server calls `run`."""
    if unknown := sorted(values.keys() - KEYS):
        raise InputError(f"--node-config has the unknown key '{unknown[0]}'; there are {', '.join(KEYS)}")
    if not values.get("state"):
        raise InputError('--node-config needs state="FOLDER", for the private state and the results')
    settings, state = RunConfig.of({**values, "out": values["state"]}).resolve()
    if not (settings.data.paths or settings.data.clients):
        raise InputError('--node-config needs data="PATH"')
    if not isinstance(run, str) or not re.fullmatch(RUN_NAME, run):
        raise InputError("the request has no valid name of a run")
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    cache = settings.cache.model_copy(update={"folder": settings.cache.folder or str(state / ".cache")})
    return settings.model_copy(update={"cache": cache}), state / run
