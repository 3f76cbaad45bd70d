"""Questions over a knowledge graph, by SPARQL templates (Athreya et al. 2021)."""

from pydantic import Field

from fedqa.section import Section
from fedqa.systems.declaration import Scratch, System


class TemplateSettings(Section):
    own_prior: bool = True
    """Let each client favour the templates that are common among its own training questions."""
    decay: float = Field(0.85, gt=0, le=1)
    """What the learning rates are multiplied by after each round."""
    weight_decay: float = Field(0, ge=0)
    """Adam's L2 penalty."""
    dropout: float = Field(0.2, ge=0, lt=1)
    """Dropout rate of the Tree-LSTM's input and output."""
    hidden: int = Field(150, ge=1, le=4096)
    """Width of the Tree-LSTM's state."""


PLAIN_PATCHES = {"patch.rank": 32, "train.learning_rate": 2e-3}
MOMENTUM = {"server.optimiser": "momentum"}
"""An average of clients that each see few of the templates moves slowly without it."""

TEMPLATE = System(
    "template",
    scores={"accuracy": "accuracy", "top_2": "top-2"},
    meaning="Accuracy is the share of questions for which the right query template comes first, out of 100.",
    floor="Always choosing the commonest template",
    holdings="questions with their SPARQL queries",
    unit="question",
    defaults={"method": "fedadapter", "rounds": 8, "train.batch_size": 8, "train.head_learning_rate": 2e-3},
    tuned={
        "fedadapter": PLAIN_PATCHES | MOMENTUM,
        "local": PLAIN_PATCHES,
        "central": PLAIN_PATCHES,
        "fedavg": MOMENTUM,
    },
)
TREE_LSTM = Scratch(
    "tree-lstm",
    "template",
    defaults={
        "method": "fedavg",
        "rounds": 16,
        "server.momentum": 0.7,
        "template.decay": 0.9,
        "template.weight_decay": 3e-4,
        "train.batch_size": 25,
        "train.learning_rate": 3e-3,
        "train.head_learning_rate": 3e-3,
    },
)
