"""What a method declares, and the hooks through which it can do more. The round loop is not its business."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from fedqa.config import Settings
from fedqa.payload import Weights

Route = Literal["star", "peers", "none"]
PARTS = ("hyper", "patch", "lora_A", "lora_B", "backbone", "norm", "head")
"""Each weight's name starts with its part's."""


@dataclass(frozen=True)
class Batch:
    """One training step, in torch tensors."""

    loss: Any
    """The task's own: mainly the mean cross-entropy of the pairs below."""
    log_chances: list[Any]
    """One distribution for each target: in reading, each start and each end."""
    targets: list[int]
    parameters: Mapping[str, Any]

    def distance(self, weights: Weights) -> Any:
        """The squared distance of the parameters from those of `weights`."""
        own = self.parameters
        return sum((own[name] - own[name].new_tensor(weights[name])).square().sum() for name in weights)


Loss = Callable[[Batch], Any]


class Fit(Protocol):
    def __call__(self, start: Weights, loss: Loss | None = None) -> Weights:
        """The weights after one round's training from `start`; by default with the method's loss."""


@dataclass
class ClientRound:
    number: int
    """Of the round that is being trained, from 1."""
    weights: Weights
    """All of them: the download and the client's private ones."""
    download: Weights
    memory: Weights
    """The method's own, empty at first. What it holds after the round is saved, and stays private."""
    fit: Fit


class Update(NamedTuple):
    client: str
    weights: Weights
    weight: float


@dataclass
class ServerRound:
    number: int
    updates: Iterator[Update]
    """In name order, checked, as they arrive."""
    sent: Mapping[str, Weights]
    """What each client that is to get a download started this round from."""
    memory: Weights
    """The method's own, empty at first. What it holds after the round is saved."""
    average: Callable[[Iterable[Update]], Weights]
    """By the rule of `server.aggregation`."""


class Method:
    """`trains` and `shares` hold parts, or longer beginnings of weights' names, such as `hyper.up.F`."""

    name: ClassVar[str]
    trains: tuple[str, ...] = ()
    shares: tuple[str, ...] = ()
    pools: ClassVar[bool] = False
    """Whether one trainer reads every client's data."""
    defaults: ClassVar[Mapping[str, Any]] = {}
    """Settings by dotted key, in place of FedQA's own defaults."""
    rates_tried: ClassVar[tuple[float, ...]] = ()
    """Those from which its default learning rate was chosen on validation."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def loss(self, batch: Batch) -> Any:
        return batch.loss

    def train(self, client: ClientRound) -> Weights:
        """All weights after the round. The shared ones are sent, and the rest are kept."""
        return client.fit(client.weights)

    def personalise(self, weights: Weights, memory: Weights) -> Weights:
        """The weights with which a client answers."""
        return weights

    def aggregate(self, server: ServerRound) -> Mapping[str, Weights]:
        """The next download of each client. One that is left out keeps its weights."""
        return dict.fromkeys(server.sent, server.average(server.updates))

    @property
    def parts(self) -> frozenset[str]:
        return frozenset(name.partition(".")[0] for name in self.trains)

    @property
    def route(self) -> Route:
        """Where updates go."""
        if self.pools or not self.shares:
            return "none"
        return "star" if self.settings.topology == "star" else "peers"

    def split(self, weights: Weights) -> tuple[Weights, Weights]:
        """(shared, private). A method that shares nothing does not share the head either."""
        shares = (*self.shares, "head") if self.settings.train.share_head and self.shares else self.shares
        shared = {name: array for name, array in weights.items() if is_among(name, shares)}
        return shared, {name: array for name, array in weights.items() if name not in shared}


def is_among(name: str, beginnings: Iterable[str]) -> bool:
    return any(f"{name}.".startswith(f"{beginning}.") for beginning in beginnings)
