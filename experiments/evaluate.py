"""A finished run's models, tested again under other settings. Nothing trains, and its results stay."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tqdm import tqdm

from clients.testing import examine
from experiments.export import coordinated_run
from experiments.reading_only import require_reading
from fedqa.data.shards import load_shards, shard_digest
from fedqa.errors import InputError
from fedqa.experiment import flatten, load_settings
from fedqa.files import read_json, write_json
from fedqa.fingerprints import hash_sources
from fedqa.methods import method_code
from fedqa.model.encoder import load_encoder
from fedqa.model.finished import replaced_parts, unpack_model
from fedqa.model.hardware import use_threads
from fedqa.payload import read_payload
from fedqa.report.analyses.tested import SELECTOR
from fedqa.report.client import write_client_report
from fedqa.seeds import derive_seed
from fedqa.selection.policies import POLICIES, answering_policy
from fedqa.tasks import task_class
from fedqa.tasks.exported import idle_method
from strategies.handshake import RUN_FORMAT, read_config
from strategies.lock import locked
from strategies.summary import over_clients

REFITTED = (
    "history",
    *(f"selection.{key}" for key in ("turns", "mark", "masks", "dropout", "encoder_dropout")),
)
REFITTED += ("selection.temperature", "selection.calibrator", "selection.threshold")
"""A change to one of these has the calibration fitted again, on validation."""
ANSWERING = {
    "reading": (*REFITTED, "selection.precision", "data.max_test"),
    "rank": ("rank.threshold", "data.max_test"),
    "template": ("selection.temperature", "data.max_test"),
}
"""By task, the settings that need no training."""
PLACES = ("device", "threads", "cache.", "plugins", "data.paths", "data.clients.")
"""Where and on what it runs."""


def for_the_analyses(run: Path) -> list[dict[str, Any]]:
    """The changes that the clients' reports draw. Where the run selects nothing, the paper's policy does."""
    policy = POLICIES.get(read_json(coordinated_run(run) / "summary.json")["history"])
    selector = SELECTOR if policy and not policy.selects else {}
    histories = [{"history": name} for name in ("gold", "none", "all")]
    counts = sorted({1, 3, 10, 20, read_config(run)["selection"]["masks"]})
    return [*histories, *(selector | {"selection.masks": count} for count in counts)]


def evaluate(run: str | Path, set: Mapping[str, Any] | None = None, **changes: Any) -> dict[str, Any]:
    """Does what `fedqa evaluate` does, and returns the evaluation's summary."""
    run, changes = coordinated_run(run), flatten({**(set or {}), **changes})
    trained = read_json(run / "summary.json")
    answering = ANSWERING[trained["task"]]
    if fixed := [key for key in changes if key not in answering and not key.startswith(PLACES)]:
        if fixed[0] in ANSWERING["reading"]:
            require_reading(trained["task"], fixed[0], f"`fedqa evaluate` can --set {', '.join(answering)}")
        raise InputError(f"{fixed[0]} cannot change without training; these can: {', '.join(answering)}")
    if not (run / "clients").is_dir():
        raise InputError(
            f"{run} is one side of a run on sites, and only a simulated run can be evaluated again"
        )
    record = read_config(run)["record"]
    places = {key: value for key, value in changes.items() if key.startswith(PLACES)}
    method = idle_method(trained["backbone"])
    idle: dict[str, Any] = {"method": method, "selection.train_history": None, "options": {}}
    idle["plugins"] = [path for path in read_config(run)["plugins"] if Path(path).exists()]
    before, settings = (
        load_settings(run / "config.toml", changes=idle | given).model_copy(
            update={"method": trained["method"]}
        )
        for given in (places, changes)
    )
    if "selection.threshold" in changes and not answering_policy(settings).selects:
        raise InputError(
            f"history={settings.history} has no threshold; add --set history=combined, which has"
        )
    if {shard.name: shard_digest(shard) for shard in load_shards(before.data, before.task)} != record["data"]:
        raise InputError(f"the data is no longer that of {run}, so its models may have trained on the test")
    old, new = flatten(before.model_dump()), flatten(settings.model_dump())
    differing = {key: new[key] for key in answering if new[key] != old[key]}
    name, scores, backbone = _name(differing), {}, None
    # Only a repeat on the same models, by the same code, may be taken from the folder.
    models = (path.read_bytes() for path in sorted(run.glob("clients/*/model.bin")))
    source = hash_sources([method_code(settings.model_copy(update={"method": method})).encode(), *models])
    path = run / "evaluations" / f"{name}.json"
    if path.exists() and read_json(path)["source"] == source:
        return read_json(path)
    use_threads(settings)
    shards = [
        shard for shard in load_shards(settings.data, settings.task) if shard.name in trained["clients"]
    ]
    with locked(run):
        for shard in tqdm(shards, name, unit="client", leave=False, disable=None):
            home = run / "clients" / shard.name
            packed = read_payload(home / "model.bin")
            backbone = backbone or load_encoder(settings, record["revision"], replaced_parts(packed))
            task = task_class(settings.task)(settings, backbone, shard)
            model, fitted = task.adapt(
                unpack_model(packed, task.settings, backbone),
                packed.fields["calibration"],
                refit=bool(differing.keys() & REFITTED),
            )
            folder = home / "evaluations" / name
            scores[shard.name] = examine(task, model, fitted, folder, trained["best_round"], None)
            write_json(folder / "changes.json", differing)
            write_client_report(home)
        summary = {"format": RUN_FORMAT, "name": name, "changes": differing}
        summary |= {
            **settings.model_dump(include={"task", "history"}),
            "best_round": trained["best_round"],
            **over_clients(settings.task, list(scores.values())),
            "clients": scores,
        }
        write_json(path, summary | {"source": source})
    return read_json(path)


def _name(differing: Mapping[str, Any]) -> str:
    name = "-".join(f"{key.rpartition('.')[2]}-{value}" for key, value in differing.items()) or "same"
    name = re.sub(r"[^a-z0-9._-]", "_", name.lower())
    return name if len(name) <= 60 else f"{name[:53]}-{derive_seed(name) % 16**6:06x}"
