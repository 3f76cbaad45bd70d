"""What a task is to a client. Rounds, private state, traffic and export are not its business."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple

import numpy as np
import torch

from fedqa.config import Settings
from fedqa.data.item import AnyItem, Shard
from fedqa.methods.method import Batch
from fedqa.model.encoder import Encoder
from fedqa.model.hypernetwork import Condition
from fedqa.model.trainable import Fixed, Trainable

Fitted = dict[str, Any]
"""What a client has fitted on its validation split, as JSON."""


class Step(NamedTuple):
    round: int
    """The one that is being trained, from 1."""
    done: float
    """The share of that round's steps before this one."""
    random: np.random.Generator


@dataclass(frozen=True)
class Tested:
    rows: list[dict[str, Any]]
    """The lines of predictions.jsonl: docs/run-folder.md names the keys that every task gives."""
    groups: Sequence[int]
    """For each row, the number of its `Item.group`."""
    floor: Mapping[str, Sequence[float]]
    """By key, each row's score under the task's rule without learning."""
    figures: Mapping[str, Any] = field(default_factory=dict)
    """Further aggregates. They go to the server, so they hold no text."""
    files: Mapping[str, Any] = field(default_factory=dict)
    """Further JSON that stays with the client, by file name."""


class Task(ABC, Generic[AnyItem]):
    """One client's side of it. `pool` holds every client's training items, for a method that pools them."""

    def __init__(
        self, settings: Settings, backbone: Encoder, shard: Shard[AnyItem], pool: Sequence[AnyItem] = ()
    ) -> None:
        self.settings, self.backbone, self.shard, self.lessons = (
            settings,
            backbone,
            shard,
            pool or shard.train,
        )

    @abstractmethod
    def describe(self, seed: int) -> Condition: ...

    @abstractmethod
    def trainable(self, condition: Condition) -> Trainable: ...

    @abstractmethod
    def examples(self, number: int, hearsay: Any) -> Sequence[Any]:
        """What an epoch of round `number` goes through. They are shuffled, and handed to `batch`."""

    @abstractmethod
    def batch(self, model: Trainable, examples: Sequence[Any], step: Step) -> Batch: ...

    @abstractmethod
    def validate(self, model: Fixed, number: int, last: tuple[int, Fitted] | None) -> tuple[Fitted, float]:
        """Fits and scores round `number`'s model. `last` is the latest earlier round that did so."""

    @abstractmethod
    def test(self, model: Fixed, fitted: Fitted) -> Tested: ...

    def finalise(self, model: Fixed, number: int, fitted: Fitted) -> Fitted:
        """What is fitted only for a model that is tested."""
        return fitted

    def adapt(self, model: Fixed, fitted: Fitted, refit: bool) -> tuple[Fixed, Fitted]:
        """A finished model under this task's settings, for `fedqa evaluate`."""
        return model, fitted

    def needs_hearsay(self, number: int) -> bool:
        """Whether round `number` trains on what the model itself made of the training items."""
        return False

    def hearsay(self, model: Fixed, fitted: Fitted) -> Any:
        """That, as JSON. It is made once, when a round first needs it."""
        raise NotImplementedError

    def order(self, examples: Sequence[Any], random: np.random.Generator) -> np.ndarray:
        """Of one epoch."""
        return random.permutation(len(examples))

    def optimiser(self, groups: list[dict[str, Any]], number: int) -> torch.optim.Optimizer:
        """For round `number`, from groups of parameters with their rates."""
        return torch.optim.Adam(groups, fused=True)
