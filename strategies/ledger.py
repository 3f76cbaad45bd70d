"""The traffic of a run, counted on the messages themselves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple


class Message(NamedTuple):
    round: int
    client: str
    direction: str
    purpose: str
    """`training`, `delivery` (of the last model), `measurement` or `setup`."""
    bytes: int
    models: int


class Visit(NamedTuple):
    """One request and its reply."""

    client: str
    bytes_down: int
    bytes_up: int
    trained: bool = False
    score: float = 0.0


@dataclass(frozen=True)
class Round:
    """Every client got round `number`'s weights and validated them; some trained the next round."""

    number: int
    visits: list[Visit]
    shares: bool
    """Whether any weights travel. If none do, all traffic is measurement."""
    seconds: float

    @property
    def score(self) -> float:
        return sum(visit.score for visit in self.visits) / len(self.visits)

    @property
    def trained(self) -> bool:
        return any(visit.trained for visit in self.visits)

    def messages(self) -> Iterator[Message]:
        idle = "delivery" if self.shares and not self.trained else "measurement"
        for client, down, up, trained, _ in self.visits:
            if trained and self.shares:
                yield Message(self.number + 1, client, "down", "training", down, 1)
                yield Message(self.number + 1, client, "up", "training", up, 1)
            else:
                yield Message(self.number, client, "down", idle, down, int(self.shares))
                yield Message(self.number, client, "up", "measurement", up, 0)


def costs(rounds: Iterable[Round]) -> Iterator[tuple[int, int]]:
    """Bytes and models to have each round's model everywhere: the training before it, and K downloads."""
    spent_bytes = spent_models = 0
    for record in rounds:
        messages = list(record.messages())
        downloads = [message for message in messages if message.direction == "down" and message.models]
        yield spent_bytes + sum(message.bytes for message in downloads), spent_models + len(downloads)
        training = [message for message in messages if message.purpose == "training"]
        spent_bytes += sum(message.bytes for message in training)
        spent_models += len(training)
