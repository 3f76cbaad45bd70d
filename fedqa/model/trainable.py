"""Everything that a client trains, by part: the hypernetwork, plain patches, the backbone's own, the head."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.methods import find_method
from fedqa.methods.method import is_among
from fedqa.model.encoder import Encoder
from fedqa.model.hypernetwork import Condition, Hypernetwork
from fedqa.model.patch import Patch, PlainPatches
from fedqa.model.replaceable import part_of
from fedqa.payload import Weights
from fedqa.seeds import derive_seed


def first_randomness(settings: Settings) -> torch.Generator:
    """The head's masks are the first that it draws."""
    return torch.Generator().manual_seed(derive_seed(settings.seed, "first weights"))


@dataclass(frozen=True)
class Fixed:
    """One client's model, with its weights as they were at one time."""

    settings: Settings
    backbone: Encoder
    patch: Patch
    head: dict[str, Tensor]


class Trainable:
    """Starts from the same weights at every client.

    A head is a module that says how many weights a hypernetwork should make for it, in `generated_size`.
    Called with those, or with None under another method, it gives its tensors by name.
    """

    def __init__(
        self,
        settings: Settings,
        backbone: Encoder,
        condition: Condition,
        make_head: Callable[[torch.Generator], Any],
    ) -> None:
        method, sites, random = find_method(settings), backbone.sites, first_randomness(settings)
        self._settings, self._backbone = settings, backbone
        self._modules = nn.ModuleDict()
        self._modules["head"] = head = make_head(random)
        if "hyper" in method.parts:
            self._modules["hyper"] = Hypernetwork(
                settings.hyper, settings.patch, sites, head.generated_size, condition, random
            )
        if "patch" in method.parts:
            self._modules["patch"] = PlainPatches(settings.patch, sites, random)
        self._modules.to(backbone.device)
        self._replacements = {
            name: value.to(backbone.device, copy=True) for name, value in backbone.replaceable(random).items()
        }
        self.parameters: dict[str, Tensor] = dict(self._modules.named_parameters())
        self.parameters |= {f"{part_of(name)}.{name}": value for name, value in self._replacements.items()}
        for beginning in method.trains:
            if not any(is_among(name, [beginning]) for name in self.parameters):
                raise InputError(f"method={method.name} trains '{beginning}', but no weight is named so")
        self.trained = {
            name: value for name, value in self.parameters.items() if is_among(name, method.trains)
        }

    def __call__(self) -> tuple[Patch, dict[str, Tensor]]:
        tensors, generated = dict(self._replacements), None
        if "hyper" in self._modules:
            patch, generated = self._modules["hyper"]()
            tensors |= patch.tensors()
        if "patch" in self._modules:
            tensors |= dict(self._modules["patch"].named_parameters())
        return Patch.of(self._settings.patch.kind, tensors), self._modules["head"](generated)

    @torch.no_grad()
    def fixed(self) -> Fixed:
        patch, head = self()
        return Fixed(
            self._settings, self._backbone, Patch.of(patch.kind, _copied(patch.tensors())), _copied(head)
        )

    def weights(self) -> Weights:
        return {name: value.detach().to("cpu", copy=True).numpy() for name, value in self.parameters.items()}

    def assign(self, weights: Weights) -> None:
        for name, array in weights.items():
            self.parameters[name].data.copy_(torch.tensor(array))


def _copied(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.detach().clone() for name, tensor in tensors.items()}
