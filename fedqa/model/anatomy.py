"""Finding an encoder's layers and the places for patches, by watching one forward pass."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import nn

QUERY_AND_VALUE = {"query", "value", "q", "v", "q_lin", "v_lin", "q_proj", "v_proj"}
QUERY_AND_VALUE |= {"query_proj", "value_proj", "Wqkv"}


@dataclass(frozen=True)
class Anatomy:
    layers: list[nn.Module]
    """In the order of their calls; an encoder that shares weights repeats one."""
    sites: dict[str, list[list[nn.Linear]]]
    """By kind of patch and layer, the projections that a patch changes."""
    classifier: nn.Linear
    """The projection to start and end logits, or to a cross-encoder's score."""
    returns_tuple: bool
    after_attention: nn.Module | None
    """Where the BERT family's last layer takes its attention's output and the residual, and nothing else."""


def trace_anatomy(model: Any, forward: Callable[[], object]) -> Anatomy | None:
    """None if the model is not a stack of layers that end in linear projections."""
    names = {module: name.rpartition(".")[2] for name, module in model.named_modules()}
    calls: list[tuple[nn.Module, Any]] = []
    hooks = [
        module.register_forward_hook(lambda module, _, output: calls.append((module, output)))
        for module in names
    ]
    try:
        forward()
    finally:
        for hook in hooks:
            hook.remove()

    # A module's hook fires after those of its parts, so the last of these is an outermost one.
    blocks = [call for call in calls if type(call[0]).__name__.endswith(("Layer", "Block"))]
    if not blocks:
        return None
    layers = [module for module, _ in blocks if type(module) is type(blocks[-1][0])]
    linears = list(dict.fromkeys(module for module, _ in calls if isinstance(module, nn.Linear)))
    adapter_sites, lora_sites = [], []
    for layer in layers:
        parts = set(layer.modules())
        own = [linear for linear in linears if linear in parts]
        attention_outputs = [linear for linear in own[:-2] if linear.out_features == own[-1].out_features]
        if not attention_outputs:
            return None
        adapter_sites.append([attention_outputs[-1], own[-1]])
        lora_sites.append([linear for linear in own if names[linear] in QUERY_AND_VALUE])
    sites = {"adapter": adapter_sites, "lora": lora_sites}
    joints = (part for part in layers[-1].modules() if type(part).__name__.endswith("SelfOutput"))
    return Anatomy(layers, sites, linears[-1], isinstance(blocks[-1][1], tuple), next(joints, None))
