"""How a run opens: learn the clients, settle the open settings, and refuse a folder of another run."""

import tomllib
from collections import ChainMap
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomli_w

from fedqa.config import MAY_CHANGE, Settings
from fedqa.errors import InputError, RunError
from fedqa.experiment import flatten
from fedqa.files import write_atomically
from fedqa.methods import find_method, method_code
from fedqa.seam import Send
from strategies.link import greet
from strategies.topology import Topology

RUN_FORMAT = 1
FLOWER_LOG = "flower.log"
DATA_PLACES = ("data.paths", "data.clients.")
"""Data may move: its hashes are compared, not its paths."""


@dataclass(frozen=True)
class Federation:
    settings: Settings
    """With nothing left open."""
    turns: dict[str, dict[str, int]]
    """By client, in name order, and by split."""
    record: dict[str, Any]
    extension: dict[str, int | None] | None
    """How the schedule differs from a fresh run's, if `rounds` has changed since the first start."""


def shake_hands(send: Send, settings: Settings, folder: Path) -> Federation:
    stored, fresh_step2 = (
        read_config(folder),
        settings.selection.step2_round or (settings.rounds + 1) // 2 + 1,
    )
    settings = _inherit(settings, stored)
    nodes = [reply.fields for reply in greet(send, settings)]
    backbone = nodes[0]["backbone"]
    if any(node["backbone"] != backbone for node in nodes):
        raise RunError(
            "the nodes differ in the backbone's revision or precision; give them the same files, "
            "and set precision=fp32 if their processors differ"
        )
    if any(node["method_code"] != method_code(settings) for node in nodes):
        raise RunError(f"a node's plugin for method={settings.method} differs from the server's")
    if not backbone["has_head"] and not find_method(settings).trains:
        head = "QA head" if settings.task == "reading" else f"trained head for task={settings.task}"
        raise InputError(
            f"backbone '{settings.backbone}' has no {head}, so method={settings.method} cannot answer"
        )
    clients = dict(sorted(ChainMap(*(node["clients"] for node in nodes)).items()))
    if not any(client["has_history"] for client in clients.values()):
        settings = settings.model_copy(update={"history": "none"})
    Topology(settings, list(clients))  # refuses one that these clients cannot form
    settled = _fill(
        settings,
        {
            "precision": backbone["precision"],
            "patch.layers": backbone["patched_layers"],
            "train.share_head": not backbone["has_head"],
            "selection.step2_round": fresh_step2,
        },
    )
    record = {
        "format": RUN_FORMAT,
        "code": method_code(settings),
        "revision": backbone["revision"],
        "has_head": backbone["has_head"],
        "first_rounds": stored.get("record", {}).get("first_rounds", settings.rounds),
        "machine": nodes[0]["machine"] | {"fedqa": version("fedqa")},
        "data": {name: client["digest"] for name, client in clients.items()},
    }
    extension = {
        "first_rounds": record["first_rounds"],
        "step2_round": settled.selection.step2_round,
        "fresh_step2_round": fresh_step2,
    }
    turns = {name: client["turns"] for name, client in clients.items()}
    return Federation(
        settled, turns, record, extension if record["first_rounds"] != settings.rounds else None
    )


def claim_folder(federation: Federation, folder: Path) -> None:
    """Writes config.toml, unless the folder holds a run that this one does not continue."""
    config = federation.settings.model_dump(mode="json", exclude_none=True)
    stored = read_config(folder)
    if stored and (change := forbidden_change(stored, config, federation.record)):
        raise InputError(f"{folder} holds a run with {change}; give another --out to start a new one")
    write_atomically(folder / "config.toml", tomli_w.dumps(config | {"record": federation.record}))


def forbidden_change(stored: dict[str, Any], config: dict[str, Any], record: dict[str, Any]) -> str | None:
    stored_record = stored.pop("record")
    before = flatten(Settings.model_validate(stored).model_dump(mode="json", exclude_none=True))
    now = flatten(config)
    for key in sorted(before.keys() | now.keys()):
        fixed = key.partition(".")[0] not in MAY_CHANGE and not key.startswith(DATA_PLACES)
        if fixed and before.get(key) != now.get(key):
            return f"{key}={before.get(key)}, not {now.get(key)}"
    causes = {
        "data": "other data",
        "revision": "another revision of the backbone",
        "code": "another version of the method's code",
    }
    return next((cause for key, cause in causes.items() if stored_record[key] != record[key]), None)


def read_config(folder: Path) -> dict[str, Any]:
    path = folder / "config.toml"
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a run folder")
    if not path.exists():
        if folder.is_dir() and any(
            entry.name[0] != "." and entry.name not in ("clients", FLOWER_LOG) for entry in folder.iterdir()
        ):
            raise InputError(f"{folder} holds other files than a run; give an empty or new folder as --out")
        return {}
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if config.get("record", {}).get("format") != RUN_FORMAT:
        raise InputError(f"{path} is not the record of a FedQA run in format {RUN_FORMAT}")
    return config


def _inherit(settings: Settings, stored: dict[str, Any]) -> Settings:
    """What the first start resolved from its machine and its number of rounds stays as it was."""
    flat = flatten(stored)
    inherited = ["selection.step2_round"] if settings.exact else ["selection.step2_round", "precision"]
    return _fill(settings, {key: flat[key] for key in inherited if key in flat})


def _fill(settings: Settings, values: dict[str, Any]) -> Settings:
    tree = settings.model_dump()
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        holder = tree[section] if section else tree
        if holder[name] in (None, "auto"):
            holder[name] = value
    return Settings.model_validate(tree)
