"""Everything that a client trains, by part: the hypernetwork, plain patches, the backbone's own, the head."""

import torch
from torch import Tensor, nn

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.methods import find_method
from fedqa.methods.method import is_among
from fedqa.model.backbone import Backbone
from fedqa.model.head import Head, PrivateHead
from fedqa.model.hypernetwork import Condition, Hypernetwork
from fedqa.model.patch import Patch, PlainPatches
from fedqa.model.replaceable import part_of
from fedqa.payload import Weights
from fedqa.seeds import derive_seed
from fedqa.selection.policies import training_policy


def first_randomness(settings: Settings) -> torch.Generator:
    """The head's masks are the first that it draws."""
    return torch.Generator().manual_seed(derive_seed(settings.seed, "first weights"))


class Trainable:
    """Starts from the same weights at every client."""

    def __init__(self, settings: Settings, backbone: Backbone, condition: Condition) -> None:
        method, sites = find_method(settings), backbone.stack.sites
        random = first_randomness(settings)
        self._kind = settings.patch.kind
        self._modules = nn.ModuleDict()
        self._modules["head"] = head = PrivateHead(
            backbone.head_start,
            settings.selection,
            condition.polar_counts,
            random,
            training_policy(settings).attends,
        )
        if "hyper" in method.parts:
            self._modules["hyper"] = Hypernetwork(
                settings.hyper, settings.patch, sites, len(head.offset), condition, random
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

    def __call__(self) -> tuple[Patch, Head]:
        tensors, generated = dict(self._replacements), None
        if "hyper" in self._modules:
            patch, generated = self._modules["hyper"]()
            tensors |= patch.tensors()
        if "patch" in self._modules:
            tensors |= dict(self._modules["patch"].named_parameters())
        return Patch.of(self._kind, tensors), self._modules["head"](generated)

    def weights(self) -> Weights:
        return {name: value.detach().to("cpu", copy=True).numpy() for name, value in self.parameters.items()}

    def assign(self, weights: Weights) -> None:
        for name, array in weights.items():
            self.parameters[name].data.copy_(torch.tensor(array))
