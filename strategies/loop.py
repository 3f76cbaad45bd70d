"""The round loop. It sees named tensors, weights and scores, and reaches clients only through `send`."""

import time
from collections import deque
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.files import read_json, remove_partial_files
from fedqa.methods import find_method
from fedqa.payload import Payload
from fedqa.report.formats import counted
from fedqa.report.run import write_run_report
from fedqa.seam import Send
from fedqa.systems import SYSTEMS
from strategies.attendance import within_quorum
from strategies.checkpoints import Checkpoints
from strategies.combining import Combined, combine_at_peers, combine_at_server
from strategies.handshake import Federation, claim_folder, shake_hands
from strategies.journal import Journal
from strategies.ledger import Message, Round, last_seen, messages_of
from strategies.link import Exchange, Link, Request
from strategies.lock import locked
from strategies.progress import Progress, finish_work, visit_work
from strategies.roll import Roll
from strategies.state import ServerState
from strategies.summary import Test, write_results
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
        self.checkpoints, self.journal = Checkpoints(folder), Journal(folder)
        self.names = list(federation.turns)
        self.method, self.topology = find_method(self.settings), Topology(self.settings, self.names)
        self.compressed = self.settings.compression.on and self.topology.route == "star"
        """Whether downloads are. A peer computes its own next weights, so it downloads nothing."""
        self.last = self.settings.rounds if self.method.trains else 0
        if (trained := sum(record.trained for record in self.checkpoints.rounds())) > self.settings.rounds:
            raise InputError(
                f"{folder} already holds {trained} rounds, so rounds cannot be {self.settings.rounds}"
            )
        claim_folder(federation, folder)
        for place in (folder, folder / "server", folder / "plots"):
            remove_partial_files(place)
        self.progress = Progress(progress)
        self.link = Link(send, self.settings, self.journal, self.progress.say)
        self.rounds = self.checkpoints.recover(self.progress.say)
        if self.rounds and not self.rounds[-1].trained and self.rounds[-1].number < self.last:
            self.checkpoints.forget_from(self.rounds.pop().number)  # a shorter run's end: now it trains too
        # While a finished run is extended, its summary stands, and so must the weights that it names.
        self._reported = self.last
        with suppress(FileNotFoundError, ValueError):
            self._reported = read_json(folder / "summary.json")["best_round"]
        self.progress.expect(self._work_left())

    def run(self) -> dict[str, Any]:
        machine, resumed = self.federation.record["machine"], f", from round {len(self.rounds)}"
        self.progress.say(
            f"{counted(len(self.names), 'client')}, {counted(self.last, 'round')}"
            f"{resumed if self.rounds else ''}, on "
            f"{machine['device']} in {self.settings.precision} with {machine['threads']} threads"
        )
        setup = self.take_rounds()
        summary = write_results(self.folder, self.federation, setup, self.rounds, self._test(), self.journal)
        self._prune(self.last, summary["best_round"])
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
        def request(name: str) -> Request:
            is_first = name == self.names[0]
            return Request(
                name, Payload({"kind": "open", "send_weights": is_first}), None if is_first else {}
            )

        messages, outcomes = [], self.link.exchange(map(request, self.names))
        for exchange in within_quorum(outcomes, len(self.names), 1, self.progress.say):
            assert isinstance(exchange, Exchange)
            if exchange.client == self.names[0]:
                self.checkpoints.save_state(ServerState.first(self.names, exchange.reply.weights))
            messages += messages_of(exchange, 0, "setup", False)
        self.checkpoints.save_setup(messages)
        return messages

    def _take_round(self, number: int) -> None:
        began, state, trainers = time.monotonic(), self.checkpoints.state(number), self._trainers(number)
        roll = Roll(self.settings, self.federation.turns, state, trainers, last_seen(self.rounds, self.names))
        # A peer's neighbours do not hold its weights, so it sends its change since the start that all know.
        best, origin = self._best(), self.checkpoints.state(0) if self._peers_compress() else state
        updates = roll.call(self.link, self.progress, best, origin, self.compressed)
        heard = self.topology.heard(number + 1) if trainers and self.topology.route == "peers" else {}
        combined: Combined = {}, state.memory
        if self.method.shares and (first := next(updates, None)):
            if heard:
                combined = combine_at_peers(self.method, state, chain([first], updates), heard)
            else:
                combined = combine_at_server(self.method, state, chain([first], updates))
        deque(updates, maxlen=0)  # every client is visited, whatever the method has read
        trained = {visit.client for visit in roll.visits if visit.trained}
        if trainers:
            self.checkpoints.save_state(state.advance(*combined, trained, self.settings, self.compressed))
        heard = {peer: [name for name in heard[peer] if name in trained] for peer in heard if peer in trained}
        seconds = time.monotonic() - began
        record = Round(number, roll.visits, self.topology.route, seconds, heard, roll.absences)
        self.checkpoints.save_round(record)
        self.rounds.append(record)
        self._prune(min(number + 1, self.last), best, self._reported)
        absent = f", {counted(len(roll.absences), 'client')} absent" if roll.absences else ""
        label = SYSTEMS[self.settings.task].label
        self.progress.say(f"round {number} of {self.last}: validation {label} {record.score:.1f}{absent}")

    def _test(self) -> Test:
        began, best, seen = time.monotonic(), self._best(), last_seen(self.rounds, self.names)
        views, outcomes = self.checkpoints.state(best).views, []

        def request(name: str) -> Request:
            fields = {"kind": "finish", "round": best, "after": seen[name].round}
            return Request(name, Payload(fields, views[name].weights), {})

        replies = self.link.exchange(map(request, self.names))
        for outcome in within_quorum(
            replies, len(self.names), self.settings.faults.quorum, self.progress.say
        ):
            outcomes.append(outcome)
            self.progress.advance(finish_work(self.federation.turns[outcome.client]))
        shared = sum(array.size for array in views[self.names[0]].weights.values())
        return Test(best, outcomes, shared, time.monotonic() - began)

    def _prune(self, newest: int, *others: int) -> None:
        """The weights before the newest are there to fall back to."""
        self.checkpoints.prune({newest, newest - 1, *others, *[0] * self._peers_compress()})

    def _peers_compress(self) -> bool:
        return self.topology.route == "peers" and self.settings.compression.on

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
