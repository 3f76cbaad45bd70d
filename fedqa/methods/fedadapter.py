"""Plain patches, averaged."""

from fedqa.methods.method import Method


class FedAdapter(Method):
    name = "fedadapter"
    trains = ("patch", "head")
    shares = ("patch",)
    defaults = {"train.learning_rate": 1e-3}
