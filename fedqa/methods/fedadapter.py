"""Plain patches, averaged."""

from fedqa.methods.method import Method


class FedAdapter(Method):
    name = "fedadapter"
    trains = ("patch", "head")
    shares = ("patch",)
    defaults = {"train.learning_rate": 1e-3}
    rates_tried = (0.0003, 0.001, 0.003)
