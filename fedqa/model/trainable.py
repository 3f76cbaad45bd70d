"""Everything that a client trains around the frozen backbone."""

import torch
from torch import nn

from fedqa.config import Settings
from fedqa.model.backbone import Backbone
from fedqa.model.head import Head, PrivateHead
from fedqa.model.hypernetwork import Condition, Hypernetwork
from fedqa.model.patch import Patch
from fedqa.payload import Weights
from fedqa.seeds import derive_seed


class Trainable(nn.Module):
    """Starts from the same weights at every client."""

    def __init__(self, settings: Settings, backbone: Backbone, condition: Condition) -> None:
        super().__init__()
        random = torch.Generator().manual_seed(derive_seed(settings.seed, "first weights"))
        self.head = PrivateHead(backbone.head_start, settings.selection, random)
        sites, head_size = backbone.stack.sites, len(self.head.offset)
        self.hyper = Hypernetwork(settings.hyper, settings.patch, sites, head_size, condition, random)
        self.to(backbone.device)

    def forward(self) -> tuple[Patch, Head]:
        patch, generated = self.hyper()
        return patch, self.head(generated)

    def weights(self) -> Weights:
        return {name: value.detach().cpu().numpy().copy() for name, value in self.named_parameters()}

    def assign(self, weights: Weights) -> None:
        for name, array in weights.items():
            self.get_parameter(name).data.copy_(torch.tensor(array))
