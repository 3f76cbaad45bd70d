"""Bidirectional attention flow (Seo et al. 2017)."""

from pydantic import Field

from fedqa.section import Section
from fedqa.systems.declaration import Scratch


class BidafSettings(Section):
    hidden: int = Field(64, ge=1, le=1024)
    """Width of each direction of BiDAF's LSTMs; the paper has 100."""
    dropout: float = Field(0.2, ge=0, lt=1)
    """Its dropout rate in training."""
    matches: bool = True
    """Tell it which words the question and the passage share, which the paper leaves it to learn."""


BIDAF = Scratch(
    "bidaf",
    "reading",
    defaults={
        "method": "fedavg",
        "rounds": 6,
        "train.learning_rate": 3e-3,
        "train.head_learning_rate": 5e-4,
        "train.batch_size": 32,
    },
)
