"""Patches from a client-conditional hypernetwork (C2A, Kim et al. 2023; FLMatchQA), and its references."""

from fedqa.config import Settings
from fedqa.methods.fedadapter import FedAdapter
from fedqa.methods.fedavg import FedAvg
from fedqa.methods.method import Method
from fedqa.systems import SCRATCH


class Hyper(Method):
    name = "hyper"
    trains = ("hyper", "head")
    shares = ("hyper",)
    defaults = {"compression.bits": 8}
    rates_tried = (0.002, 0.005, 0.012)


class Reference(Method):
    """Trains what the default method does: generated patches, plain ones for templates, or every weight."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        patched = FedAdapter if settings.task == "template" else Hyper
        self.trains = (FedAvg if settings.backbone in SCRATCH else patched).trains
        self.shares = self.trains if self.pools else ()


class Local(Reference):
    name = "local"
    defaults = {"train.learning_rate": 2e-3}
    rates_tried = (0.0008, 0.002, 0.005, 0.012)


class Central(Reference):
    """One model, trained on all clients' turns together. Each client calibrates it for itself."""

    name = "central"
    pools = True
    defaults = {"train.learning_rate": 8e-4}
    rates_tried = (0.0008, 0.002, 0.005)


class ZeroShot(Method):
    name = "zero-shot"
