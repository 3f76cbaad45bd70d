"""The traffic of a run, counted on the messages themselves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Route = Literal["star", "peers", "none"]
"""How weights travel. With `none`, all traffic is measurement."""


class Message(NamedTuple):
    round: int
    client: str
    direction: str
    purpose: str
    """`training`, `delivery` (of the last model), `measurement` or `setup`."""
    bytes: int
    models: int
    peer: str = ""
    """The client that gets it, if it does not go to or from the server."""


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
    route: Route
    seconds: float
    heard: dict[str, list[str]] = field(default_factory=dict)
    """For each peer, those whose update it got."""

    @property
    def score(self) -> float:
        return sum(visit.score for visit in self.visits) / len(self.visits)

    @property
    def trained(self) -> bool:
        return any(visit.trained for visit in self.visits)

    def messages(self) -> Iterator[Message]:
        is_star = self.route == "star"
        idle = "delivery" if is_star and not self.trained else "measurement"
        for client, down, up, trained, _ in self.visits:
            if trained and is_star:
                yield Message(self.number + 1, client, "down", "training", down, 1)
                yield Message(self.number + 1, client, "up", "training", up, 1)
            else:
                yield Message(self.number, client, "down", idle, down, int(is_star))
                yield Message(self.number, client, "up", "measurement", up, 0)
        # Peers are simulated through the server. Each edge costs what the sender's message really took.
        sizes = {visit.client: visit.bytes_up for visit in self.visits}
        for peer, senders in self.heard.items():
            for sender in senders:
                yield Message(self.number + 1, sender, "up", "training", sizes[sender], 1, peer)


def costs(rounds: Iterable[Round]) -> Iterator[tuple[int, int]]:
    """Bytes and models to have each round's model everywhere: its training, and a star's K downloads."""
    spent_bytes = spent_models = 0
    for record in rounds:
        messages = list(record.messages())
        downloads = [message for message in messages if message.direction == "down" and message.models]
        yield spent_bytes + sum(message.bytes for message in downloads), spent_models + len(downloads)
        training = [message for message in messages if message.purpose == "training"]
        spent_bytes += sum(message.bytes for message in training)
        spent_models += len(training)
