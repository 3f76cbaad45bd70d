"""A finished client model as tensors and JSON: all that answering needs besides the backbone."""

from dataclasses import asdict
from typing import Any

import torch

from fedqa.config import Settings
from fedqa.model.backbone import Backbone
from fedqa.model.head import Head
from fedqa.model.patch import Patch
from fedqa.payload import Payload
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model

MODEL_FORMAT = 1
ANSWERING_SETTINGS = {"task", "method", "history", "backbone", "exact", "patch", "reading", "selection"}


def pack_model(model: Model, calibration: Calibration) -> Payload:
    tensors = {"patch.down": model.patch.down, "patch.up": model.patch.up}
    tensors |= {f"head.{name}": tensor for name, tensor in model.head.state_dict().items()}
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
        fields, {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}
    )


def unpack_model(packed: Payload, settings: Settings, backbone: Backbone) -> tuple[Model, Calibration]:
    tensors: dict[str, Any] = {name: torch.tensor(array) for name, array in packed.weights.items()}
    patch = Patch(settings.patch.kind, tensors.pop("patch.down"), tensors.pop("patch.up"))
    head = Head(backbone.head_start, settings.selection, torch.Generator())
    head.load_state_dict({name.removeprefix("head."): tensor for name, tensor in tensors.items()})
    model = Model(settings, backbone, patch.to(backbone.device, backbone.dtype), head.to(backbone.device))
    return model, Calibration(**packed.fields["calibration"])
