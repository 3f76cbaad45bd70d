"""The LoRA family, on peft's layers: y = W·x + B·A·x at every query and value projection."""

from fedqa.methods.method import Method

USUAL_LORA = {"patch.kind": "lora", "patch.rank": 8}


class FedLora(Method):
    """FedIT: A and B are each averaged."""

    name = "fedlora"
    trains = ("lora_A", "lora_B", "head")
    shares = ("lora_A", "lora_B")
    defaults = USUAL_LORA | {"train.learning_rate": 1e-3}
    rates_tried = (0.0003, 0.001, 0.003)


class FfaLora(Method):
    """A stays at its seeded start, so the mean of the Bs gives the mean of the products."""

    name = "ffa-lora"
    trains = ("lora_B", "head")
    shares = ("lora_B",)
    defaults = USUAL_LORA | {"train.learning_rate": 3e-3}
    rates_tried = (0.001, 0.003, 0.01)


class FedSaLora(Method):
    """A is shared, and each client keeps its own B."""

    name = "fedsa-lora"
    trains = ("lora_A", "lora_B", "head")
    shares = ("lora_A",)
    defaults = USUAL_LORA | {"train.learning_rate": 1e-3}
    rates_tried = (0.0003, 0.001, 0.003)
