"""A finished client model as tensors and JSON: all that answering needs besides the backbone."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.numpy import load, save

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.files import read_json, write_atomically, write_json
from fedqa.model.encoder import Encoder
from fedqa.model.patch import Patch
from fedqa.model.replaceable import part_of
from fedqa.model.trainable import Fixed
from fedqa.payload import Payload, nested, unnested

MODEL_FORMAT = 1
BUNDLED_BACKBONE = "backbone"
ANSWERING_SETTINGS = {"task", "method", "history", "backbone", "exact", "patch", "selection", "words"}
ANSWERING_SETTINGS |= {"reading", "rank", "template", "bidaf"}


def pack_model(model: Fixed, fitted: dict[str, Any]) -> Payload:
    tensors = nested("patch", model.patch.tensors())
    tensors |= nested("head", model.head)
    settings = model.settings.model_dump(mode="json", include=ANSWERING_SETTINGS)
    settings["patch"]["layers"] = model.backbone.patched_layers
    fields = {
        "format": MODEL_FORMAT,
        "settings": settings,
        "precision": model.backbone.precision,
        "revision": model.backbone.revision,
        "calibration": fitted,
    }
    return Payload(
        fields, {name: tensor.float().cpu().contiguous().numpy() for name, tensor in tensors.items()}
    )


def replaced_parts(packed: Payload) -> set[str]:
    """Those of the backbone that the model brings values for."""
    return {part_of(name) for name in unnested("patch", packed.weights).keys() - {"down", "up"}}


def unpack_model(packed: Payload, settings: Settings, backbone: Encoder) -> Fixed:
    tensors = {name: torch.tensor(array, device=backbone.device) for name, array in packed.weights.items()}
    patch = Patch.of(settings.patch.kind, unnested("patch", tensors))
    return Fixed(settings, backbone, patch, unnested("head", tensors))


def write_model_folder(packed: Payload, folder: Path) -> None:
    write_json(folder / "model.json", packed.fields)
    write_atomically(folder / "model.safetensors", save(packed.weights))


def read_model_folder(folder: Path) -> Payload:
    if not (folder / "model.json").is_file():
        advice = "; `fedqa export` makes one from this run" if (folder / "summary.json").exists() else ""
        raise InputError(f"{folder} is not an exported model: it has no model.json{advice}")
    try:
        packed = Payload(read_json(folder / "model.json"), load((folder / "model.safetensors").read_bytes()))
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{folder}: the model's files are damaged: {error}") from error
    if not isinstance(packed.fields, dict) or packed.fields.get("format") != MODEL_FORMAT:
        raise InputError(f"{folder / 'model.json'} is not in format {MODEL_FORMAT}, which this FedQA reads")
    return packed
