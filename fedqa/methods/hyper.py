"""Patches from a client-conditional hypernetwork (C2A, Kim et al. 2023; FLMatchQA), and its references."""

from fedqa.methods.method import Method


class Hyper(Method):
    name = "hyper"
    trains = ("hyper", "head")
    shares = ("hyper",)
    defaults = {"compression.bits": 8}
    rates_tried = (0.002, 0.005, 0.012)


class Local(Method):
    name = "local"
    trains = ("hyper", "head")
    defaults = {"train.learning_rate": 2e-3}
    rates_tried = (0.0008, 0.002, 0.005, 0.012)


class Central(Method):
    """One model, trained on all clients' turns together. Each client calibrates it for itself."""

    name = "central"
    trains = shares = ("hyper", "head")
    pools = True
    defaults = {"train.learning_rate": 8e-4}
    rates_tried = (0.0008, 0.002, 0.005)


class ZeroShot(Method):
    name = "zero-shot"
