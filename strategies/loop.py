"""The round loop. It sees named tensors, weights and scores, and reaches clients only through `send`."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TextIO

from filelock import FileLock, Timeout

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.files import read_json
from fedqa.methods import METHODS
from fedqa.payload import Payload
from fedqa.report.formats import counted
from fedqa.report.run import write_run_report
from fedqa.seam import Send
from strategies.aggregation import WeightedMean, sample_clients
from strategies.checkpoints import Checkpoints
from strategies.handshake import Federation, claim_folder, shake_hands
from strategies.ledger import Message, Round, Visit
from strategies.link import Exchange, Link
from strategies.progress import Progress, finish_work, visit_work
from strategies.summary import summarise, write_results


def federate(send: Send, settings: Settings, folder: Path, progress: TextIO | None = None) -> dict[str, Any]:
    """Runs or resumes the experiment in `folder`, and returns its summary."""
    federation = shake_hands(send, settings, folder)
    with _locked(folder), closing(Server(send, federation, folder, progress)) as server:
        summary = server.run()
        write_run_report(folder)
    return summary


class Server:
    def __init__(
        self, send: Send, federation: Federation, folder: Path, progress: TextIO | None = None
    ) -> None:
        self.federation, self.settings, self.folder = federation, federation.settings, folder
        self.link, self.checkpoints = Link(send, self.settings), Checkpoints(folder)
        self.names = list(federation.turns)
        self.last = self.settings.rounds if METHODS[self.settings.method].trains else 0
        self.rounds = self.checkpoints.rounds()
        if (trained := sum(record.trained for record in self.rounds)) > self.settings.rounds:
            raise InputError(
                f"{folder} already holds {trained} rounds, so rounds cannot be {self.settings.rounds}"
            )
        claim_folder(federation, folder)
        if self.rounds and not self.rounds[-1].trained and self.rounds[-1].number < self.last:
            self.rounds.pop()  # the end of a shorter run: now it trains too
        # While a finished run is extended, its summary stands, and so must the weights that it names.
        summary = folder / "summary.json"
        self._reported = read_json(summary)["best_round"] if summary.exists() else self.last
        self.progress = Progress(self._work_left(), progress)

    def run(self) -> dict[str, Any]:
        machine, resumed = self.federation.record["machine"], f", from round {len(self.rounds)}"
        self.progress.say(
            f"{counted(len(self.names), 'client')}, {counted(self.last, 'round')}"
            f"{resumed if self.rounds else ''}, on "
            f"{machine['device']} in {self.settings.precision} with {machine['threads']} threads"
        )
        setup = self.checkpoints.setup() or self._open()
        for number in range(len(self.rounds), self.last + 1):
            self._take_round(number)
        began, best = time.monotonic(), self._best()
        weights = self.checkpoints.weights(best)
        request, scores, closing_messages = Payload({"kind": "finish", "round": best}, weights), {}, []
        for exchange in self.link.exchange((name, request) for name in self.names):
            scores[exchange.client] = exchange.reply.fields["scores"]
            closing_messages += _messages(exchange, best, "measurement", bool(weights))
            self.progress.advance(finish_work(self.federation.turns[exchange.client]))
        messages = [*setup, *(message for record in self.rounds for message in record.messages())]
        messages += closing_messages
        summary = summarise(self.settings, self.rounds, best, messages, scores)
        summary["shared_parameters"] = sum(array.size for array in weights.values())
        summary["seconds"] = sum(record.seconds for record in self.rounds) + time.monotonic() - began
        write_results(self.folder, summary, messages)
        self.checkpoints.prune({best, self.last})
        return summary

    def close(self) -> None:
        self.progress.close()

    def _open(self) -> list[Message]:
        first, messages = self.names[0], []
        requests = ((name, Payload({"kind": "open", "send_weights": name == first})) for name in self.names)
        for exchange in self.link.exchange(requests):
            if exchange.client == first:
                self.checkpoints.save_weights(0, exchange.reply.weights)
            messages += _messages(exchange, 0, "setup", False)
        self.checkpoints.save_setup(messages)
        return messages

    def _take_round(self, number: int) -> None:
        began, weights, trainers = time.monotonic(), self.checkpoints.weights(number), self._trainers(number)
        best = self._best()
        fields = {"kind": "round", "round": number, "best": best}
        requests = ((name, Payload(fields | {"trains": name in trainers}, weights)) for name in self.names)
        mean, visits = WeightedMean(weights), []
        for exchange in self.link.exchange(requests):
            name, turns = exchange.client, self.federation.turns[exchange.client]
            if name in trainers:
                mean.add(
                    name, exchange.reply.weights, turns["train"] if self.settings.weighting == "turns" else 1
                )
            score = exchange.reply.fields["score"]
            visits.append(Visit(name, exchange.bytes_down, exchange.bytes_up, name in trainers, score))
            self.progress.advance(visit_work(turns, name in trainers))
        if trainers:
            self.checkpoints.save_weights(number + 1, mean.result())
        record = Round(number, visits, bool(weights), time.monotonic() - began)
        self.checkpoints.save_round(record)
        self.rounds.append(record)
        self.checkpoints.prune({best, number, number + 1, self._reported})
        self.progress.say(f"round {number} of {self.last}: validation F1 {record.score:.1f}")

    def _trainers(self, number: int) -> set[str]:
        """Those who train the round after `number`."""
        if number == self.last:
            return set()
        return sample_clients(self.names, self.settings.client_share, self.settings.seed, number + 1)

    def _best(self) -> int:
        """The earliest of the best. Without a QA head, round 0 is noise and no candidate."""
        candidates = self.rounds if self.federation.record["has_head"] else self.rounds[1:]
        return max(candidates, key=lambda record: record.score).number if candidates else 0

    def _work_left(self) -> float:
        work = sum(map(finish_work, self.federation.turns.values()))
        for trainers in map(self._trainers, range(len(self.rounds), self.last + 1)):
            work += sum(visit_work(turns, name in trainers) for name, turns in self.federation.turns.items())
        return work


def _messages(exchange: Exchange, number: int, purpose: str, sent_model: bool) -> list[Message]:
    return [
        Message(number, exchange.client, "down", purpose, exchange.bytes_down, int(sent_model)),
        Message(number, exchange.client, "up", purpose, exchange.bytes_up, int(bool(exchange.reply.weights))),
    ]


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is running in {folder}") from None
    with held:
        yield
