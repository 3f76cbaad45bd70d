"""The backbone's own parameters that a method can train: its weights, its norms, and peft's LoRA.

The backbone itself never changes, as one serves many clients. A pass is given replacements by name.
"""

from collections.abc import Set
from typing import Any

import torch
from torch import Tensor, nn

from fedqa.model.anatomy import Anatomy

LORA = frozenset({"lora_A", "lora_B"})
WHOLE = frozenset({"backbone", "norm"})


def part_of(name: str) -> str:
    """The part to which a parameter of this name belongs."""
    words = name.split(".")
    if lora := LORA.intersection(words):
        return min(lora)
    return "norm" if "norm" in words[-2].lower() else "backbone"


def own_weights(model: Any, anatomy: Anatomy, parts: Set[str]) -> dict[str, Tensor]:
    """The checkpoint's values, which must be read before the backbone is rounded."""
    head = set(anatomy.classifier.parameters())
    named = model.named_parameters()
    return {name: value.data for name, value in named if value not in head and part_of(name) in parts}


def lora_config(model: Any, sites: list[nn.Linear], rank: int, **options: Any) -> Any:
    from peft import LoraConfig  # slow to import, and most runs do without

    names = {module: name for name, module in model.named_modules()}
    return LoraConfig(r=rank, lora_alpha=rank, target_modules=[names[site] for site in sites], **options)


def inject_lora(model: Any, sites: list[nn.Linear], rank: int) -> None:
    from peft import inject_adapter_in_model

    with torch.random.fork_rng(devices=[]):
        inject_adapter_in_model(lora_config(model, sites, rank), model)
    model.eval().requires_grad_(False)


def first_lora_weights(model: Any, random: torch.Generator) -> dict[str, Tensor]:
    """As peft starts them, but from a seed: A uniform within 1/√inputs, and B at 0."""
    weights = {
        name: torch.zeros(value.shape) for name, value in model.named_parameters() if part_of(name) in LORA
    }
    for name, value in weights.items():
        if part_of(name) == "lora_A":
            nn.init.kaiming_uniform_(value, a=5**0.5, generator=random)
    return weights
