"""A model for a client that took no part in a finished run."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clients.client import Client
from clients.joining import fit_newcomer
from experiments.export import claim_model_folder, coordinated_run, export_client
from fedqa.config import DataSettings, Settings
from fedqa.data.item import Shard
from fedqa.data.shards import load_shards
from fedqa.errors import InputError
from fedqa.experiment import as_paths, flatten, load_settings
from fedqa.files import read_json
from fedqa.methods import find_method
from fedqa.methods.method import is_among
from fedqa.model.encoder import load_encoder
from fedqa.model.hardware import use_threads
from strategies.checkpoints import Checkpoints
from strategies.handshake import read_config

SET_BY_THE_RUN = (
    "task",
    "backbone",
    "words",
    "bidaf.",
    "template.hidden",
    "method",
    "seed",
    "patch.",
    "hyper.",
    "train.share_head",
    "selection.masks",
)


def join(
    run: str | Path,
    data: str | Path | Sequence[str | Path],
    out: str | Path,
    client: str | None = None,
    with_backbone: bool = False,
    set: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Does what `fedqa join` does, and returns the newcomer's test scores.

    Of the run folder it reads only `config.toml`, `summary.json` and `server/`.
    """
    run = coordinated_run(run)
    revision = read_config(run)["record"]["revision"]
    settings = _newcomer_settings(run, as_paths(data), flatten(set or {}))
    if not find_method(settings).shares:
        raise InputError(f"{run} was trained with method={settings.method}, which shares no weights")
    if not (best := read_json(run / "summary.json")["best_round"]):
        raise InputError(f"no round of {run} beat the untrained model, so it has nothing to give a newcomer")
    folder, shard = claim_model_folder(out), _pick(load_shards(settings.data, settings.task), client)
    view, *others = dict.fromkeys(Checkpoints(run).state(best).views.values())
    if any((other.weights[name] != array).any() for other in others for name, array in view.weights.items()):
        raise InputError(f"the clients of {run} ended with different weights, so none are a newcomer's")
    use_threads(settings)
    with tempfile.TemporaryDirectory() as private:
        fit_newcomer(Client(shard, settings, load_encoder(settings, revision), Path(private)), view.weights)
        export_client(Path(private), folder, with_backbone)
        return read_json(Path(private) / "scores.json")


def _newcomer_settings(run: Path, data: Sequence[str | Path], changes: dict[str, Any]) -> Settings:
    if fixed := [key for key in changes if key.startswith(SET_BY_THE_RUN)]:
        raise InputError(f"{fixed[0]} was set by the run in {run}, and a newcomer cannot change it")
    own: dict[str, Any] = {"precision": "auto", "device": "auto", "threads": None, "cache.folder": None}
    own |= {f"data.{key}": value for key, value in DataSettings().model_dump(exclude={"paths"}).items()}
    own |= {"rounds": 2, "selection.step2_round": 3}
    method = find_method(load_settings(run / "config.toml", data, own | changes))
    # Private weights besides the head start from nothing, as fedsa-lora's B does, and so must be trained.
    if all(is_among(name, (*method.shares, "head")) for name in method.trains):
        own["train.learning_rate"] = 0
    return load_settings(run / "config.toml", data, own | changes)


def _pick(shards: list[Shard], name: str | None) -> Shard:
    chosen = [shard for shard in shards if name in (None, shard.name)]
    if len(chosen) != 1:
        names = ", ".join(shard.name for shard in shards)
        raise InputError(f"the data holds the clients {names}; say which one joins with --client")
    return chosen[0]
