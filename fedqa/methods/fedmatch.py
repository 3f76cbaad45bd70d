"""FedMatch (Chen et al. 2021): the backbone is shared; patches, LayerNorms and the head stay private."""

from fedqa.methods.method import Method


class FedMatch(Method):
    name = "fedmatch"
    trains = ("backbone", "norm", "patch", "head")
    shares = ("backbone",)
    defaults = {"train.learning_rate": 3e-5, "train.batch_size": 8}
    rates_tried = (1e-05, 3e-05, 0.0001)
