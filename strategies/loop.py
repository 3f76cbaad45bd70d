"""The round loop. It sees named tensors, weights and scores, and reaches clients only through `send`."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from filelock import FileLock, Timeout

from fedqa.config import Settings, TrainSettings
from fedqa.errors import InputError
from fedqa.files import read_json
from fedqa.methods import Method, Update, find_method
from fedqa.payload import Payload
from fedqa.report.formats import counted
from fedqa.report.run import write_run_report
from fedqa.seam import Send
from strategies.checkpoints import Checkpoints
from strategies.combining import Combined, combine_at_peers, combine_at_server
from strategies.handshake import Federation, claim_folder, shake_hands
from strategies.ledger import Message, Round, Visit
from strategies.link import Exchange, Link, read_upload
from strategies.progress import Progress, finish_work, visit_work
from strategies.state import ServerState
from strategies.summary import summarise, write_results
from strategies.topology import Topology


def federate(send: Send, settings: Settings, folder: Path, progress: TextIO | None = None) -> dict[str, Any]:
    """Runs or resumes the experiment in `folder`, and returns its summary."""
    federation = shake_hands(send, settings, folder)
    with locked(folder), closing(Server(send, federation, folder, progress)) as server:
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
        self.method, self.topology = find_method(self.settings), Topology(self.settings, self.names)
        self.compressed = self.settings.compression.on and self.topology.route == "star"
        """Whether downloads are. A peer computes its own next weights, so it downloads nothing."""
        self.last = self.settings.rounds if self.method.trains else 0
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
        setup = self.take_rounds()
        began, best = time.monotonic(), self._best()
        views, scores, closing_messages = self.checkpoints.state(best).views, {}, []
        requests = (
            (name, Payload({"kind": "finish", "round": best}, views[name].weights)) for name in self.names
        )
        for exchange in self.link.exchange(requests):
            scores[exchange.client] = exchange.reply.fields["scores"]
            trainable = exchange.reply.fields["trainable"]
            closing_messages += _messages(exchange, best, "measurement", bool(self.method.shares))
            self.progress.advance(finish_work(self.federation.turns[exchange.client]))
        messages = [*setup, *(message for record in self.rounds for message in record.messages())]
        messages += closing_messages
        summary = summarise(self.settings, self.rounds, best, messages, scores)
        summary["shared_parameters"] = sum(array.size for array in views[self.names[0]].weights.values())
        summary |= {"trainable_parameters": trainable, "rates_tried": _rates_tried(self.method)}
        summary["seconds"] = sum(record.seconds for record in self.rounds) + time.monotonic() - began
        write_results(self.folder, summary, messages)
        self.checkpoints.prune({best, self.last, *self._kept_for_peers()})
        return summary

    def take_rounds(self) -> list[Message]:
        """Takes those that are left, and returns the messages that opened the run."""
        setup = self.checkpoints.setup() or self._open()
        for number in range(len(self.rounds), self.last + 1):
            self._take_round(number)
        return setup

    def close(self) -> None:
        self.progress.close()

    def _open(self) -> list[Message]:
        first, messages = self.names[0], []
        requests = ((name, Payload({"kind": "open", "send_weights": name == first})) for name in self.names)
        for exchange in self.link.exchange(requests):
            if exchange.client == first:
                self.checkpoints.save_state(ServerState.first(self.names, exchange.reply.weights))
            messages += _messages(exchange, 0, "setup", False)
        self.checkpoints.save_setup(messages)
        return messages

    def _take_round(self, number: int) -> None:
        began, state, trainers = time.monotonic(), self.checkpoints.state(number), self._trainers(number)
        best, visits = self._best(), list[Visit]()
        updates = self._visit_all(state, trainers, best, visits)
        heard = self.topology.heard(number + 1) if trainers and self.topology.route == "peers" else {}
        combined: Combined = {}, state.memory
        if trainers and self.method.shares:
            combine = partial(combine_at_peers, heard=heard) if heard else combine_at_server
            combined = combine(self.method, state, updates)
        deque(updates, maxlen=0)  # every client is visited, whatever the method has read
        if trainers:
            self.checkpoints.save_state(state.advance(*combined, trainers, self.settings, self.compressed))
        record = Round(number, visits, self.topology.route, time.monotonic() - began, heard)
        self.checkpoints.save_round(record)
        self.rounds.append(record)
        self.checkpoints.prune({best, number, number + 1, self._reported, *self._kept_for_peers()})
        self.progress.say(f"round {number} of {self.last}: validation F1 {record.score:.1f}")

    def _visit_all(
        self, state: ServerState, trainers: set[str], best: int, visits: list[Visit]
    ) -> Iterator[Update]:
        """Yields the trainers' updates, and adds each visit to `visits`."""

        def request(name: str) -> tuple[str, Payload]:
            download = state.download(name, self.compressed)
            fields = {"kind": "round", "round": state.number, "best": best, "trains": name in trainers}
            return name, Payload(fields | download.fields, download.weights)

        # A peer's neighbours do not hold its weights, so it sends its change since the start that all know.
        origin = self.checkpoints.state(0) if self._kept_for_peers() else state
        for exchange in self.link.exchange(map(request, self.names)):
            name, turns = exchange.client, self.federation.turns[exchange.client]
            weights = read_upload(
                exchange, origin.views[name].weights if name in trainers else {}, self.settings
            )
            score = exchange.reply.fields["score"]
            visits.append(Visit(name, exchange.bytes_down, exchange.bytes_up, name in trainers, score))
            self.progress.advance(visit_work(turns, name in trainers))
            if name in trainers:
                yield Update(name, weights, turns["train"] if self.settings.weighting == "turns" else 1)

    def _kept_for_peers(self) -> set[int]:
        return {0} if self.topology.route == "peers" and self.settings.compression.on else set()

    def _trainers(self, number: int) -> set[str]:
        """Those who train the round after `number`."""
        return set() if number == self.last else self.topology.trainers(number + 1)

    def _best(self) -> int:
        """The earliest of the best. Without a QA head, round 0 is noise and no candidate."""
        candidates = self.rounds if self.federation.record["has_head"] else self.rounds[1:]
        return max(candidates, key=lambda record: record.score).number if candidates else 0

    def _work_left(self) -> float:
        work = sum(map(finish_work, self.federation.turns.values()))
        for trainers in map(self._trainers, range(len(self.rounds), self.last + 1)):
            work += sum(visit_work(turns, name in trainers) for name, turns in self.federation.turns.items())
        return work


def _rates_tried(method: Method) -> int | None:
    """How many learning rates lie behind the default; unknown where the user or a plugin chose one."""
    tried = vars(type(method)).get("rates_tried", ())
    default = method.defaults.get("train.learning_rate", TrainSettings().learning_rate)
    return len(tried) if tried and method.settings.train.learning_rate == default else None


def _messages(exchange: Exchange, number: int, purpose: str, sent_model: bool) -> list[Message]:
    return [
        Message(number, exchange.client, "down", purpose, exchange.bytes_down, int(sent_model)),
        Message(number, exchange.client, "up", purpose, exchange.bytes_up, int(bool(exchange.reply.weights))),
    ]


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is running in {folder}") from None
    with held:
        yield
