"""A finished client model as tensors and JSON: all that answering needs besides the backbone."""

from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.numpy import load, save

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.files import read_json, write_atomically, write_json
from fedqa.model.backbone import Backbone
from fedqa.model.head import Head
from fedqa.model.patch import Patch
from fedqa.model.replaceable import part_of
from fedqa.payload import Payload, nested, unnested
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model

MODEL_FORMAT = 1
BUNDLED_BACKBONE = "backbone"
ANSWERING_SETTINGS = {"task", "method", "history", "backbone", "exact", "patch", "reading", "selection"}


def pack_model(model: Model, calibration: Calibration) -> Payload:
    tensors = nested("patch", model.patch.tensors())
    tensors |= nested("head", model.head.tensors())
    settings = model.settings.model_dump(mode="json", include=ANSWERING_SETTINGS)
    settings["patch"]["layers"] = model.backbone.patched_layers
    fields = {
        "format": MODEL_FORMAT,
        "settings": settings,
        "precision": model.backbone.precision,
        "revision": model.backbone.pretrained.revision,
        "calibration": asdict(calibration),
    }
    return Payload(
        fields, {name: tensor.float().cpu().contiguous().numpy() for name, tensor in tensors.items()}
    )


def replaced_parts(packed: Payload) -> set[str]:
    """Those of the backbone that the model brings values for."""
    return {part_of(name) for name in unnested("patch", packed.weights).keys() - {"down", "up"}}


def unpack_model(packed: Payload, settings: Settings, backbone: Backbone) -> tuple[Model, Calibration]:
    tensors = {name: torch.tensor(array, device=backbone.device) for name, array in packed.weights.items()}
    patch, head = Patch.of(settings.patch.kind, unnested("patch", tensors)), Head(**unnested("head", tensors))
    model = Model(settings, backbone, patch.to(backbone.device, backbone.dtype), head)
    return model, Calibration(**packed.fields["calibration"])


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
