"""FedAvg (McMahan et al. 2017): every weight trains and travels."""

from fedqa.methods.method import Method


class FedAvg(Method):
    name = "fedavg"
    trains = shares = ("backbone", "norm", "head")
    defaults = {"train.learning_rate": 3e-5, "train.batch_size": 8}
    rates_tried = (1e-05, 3e-05, 0.0001)
