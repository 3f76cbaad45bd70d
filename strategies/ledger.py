"""The traffic of a run, counted on the messages themselves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fedqa.methods.method import Route
from strategies.link import Exchange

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


class Absence(NamedTuple):
    client: str
    cause: str
    was_to_train: bool
    score: float | None
    """Its last one. That, or 0, stands in, so that a weak client's absence cannot flatter a round."""


class LastSeen(NamedTuple):
    round: int = -1
    score: float | None = None


@dataclass(frozen=True)
class Round:
    """The clients got round `number`'s weights and validated them; some trained the next round."""

    number: int
    visits: list[Visit]
    route: Route
    seconds: float
    heard: dict[str, list[str]] = field(default_factory=dict)
    """For each peer, those whose update it got."""
    absences: list[Absence] = field(default_factory=list)

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Round":
        record = cls(**fields)
        visits, absences = [Visit(*row) for row in record.visits], [Absence(*row) for row in record.absences]
        return replace(record, visits=visits, absences=absences)

    @property
    def score(self) -> float:
        scores = [visit.score for visit in self.visits]
        scores += [absence.score or 0 for absence in self.absences]
        return sum(scores) / len(scores)

    @property
    def trained(self) -> bool:
        """Whether a round follows."""
        return any(one.trained for one in self.visits) or any(one.was_to_train for one in self.absences)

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


def messages_of(exchange: Exchange, number: int, purpose: str, sent_model: bool) -> list[Message]:
    return [
        Message(number, exchange.client, "down", purpose, exchange.bytes_down, int(sent_model)),
        Message(number, exchange.client, "up", purpose, exchange.bytes_up, int(bool(exchange.reply.weights))),
    ]


def last_seen(rounds: list[Round], names: list[str]) -> dict[str, LastSeen]:
    seen: dict[str, LastSeen] = {}
    for record in reversed(rounds):
        seen = {visit.client: LastSeen(record.number, visit.score) for visit in record.visits} | seen
        if len(seen) == len(names):
            break
    return dict.fromkeys(names, LastSeen()) | seen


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
