"""A round's visit to every client: who answered with what, and who was absent."""

from collections.abc import Iterable, Iterator

from fedqa.config import Settings
from fedqa.methods import Update
from fedqa.payload import Payload
from strategies.attendance import DROPPED_OUT, simulated_absences, within_quorum
from strategies.ledger import Absence, LastSeen, Visit
from strategies.link import Exchange, Failure, Link, Request
from strategies.progress import Progress, visit_work
from strategies.state import ServerState


class Roll:
    """`visits` and `absences` fill as the updates are read."""

    def __init__(
        self,
        settings: Settings,
        turns: dict[str, dict[str, int]],
        state: ServerState,
        trainers: set[str],
        seen: dict[str, LastSeen],
    ) -> None:
        self._settings, self._turns, self._state = settings, turns, state
        self._trainers, self._seen = trainers, seen
        self._simulated = simulated_absences(settings, list(turns), state.number)
        self.visits: list[Visit] = []
        self.absences: list[Absence] = []

    def call(
        self, link: Link, progress: Progress, best: int, origin: ServerState, compressed: bool
    ) -> Iterator[Update]:
        """The accepted updates. A compressed one is the change from the client's weights in `origin`."""

        def request(name: str) -> Request:
            download, trains = self._state.download(name, compressed), name in self._trainers
            fields = {"kind": "round", "round": self._state.number, "best": best, "trains": trains}
            payload = Payload(fields | {"after": self._seen[name].round} | download.fields, download.weights)
            return Request(name, payload, origin.views[name].weights if trains else {})

        online = [name for name in self._turns if self._simulated.get(name) != DROPPED_OUT]
        in_time = self._in_time(link.exchange(map(request, online)), progress)
        asked = len(self._turns) - len(self._simulated)
        for outcome in within_quorum(in_time, asked, self._settings.faults.quorum, progress.say):
            name, trains = outcome.client, outcome.client in self._trainers
            if isinstance(outcome, Failure):
                self._mark_absent(name, outcome.cause)
                continue
            score = outcome.reply.fields["score"]
            self.visits.append(Visit(name, outcome.bytes_down, outcome.bytes_up, trains, score))
            if trains:
                weight = self._turns[name]["train"] if self._settings.weighting == "turns" else 1
                yield Update(name, outcome.reply.weights, weight)
        for name, cause in self._simulated.items():
            self._mark_absent(name, cause)
        self.absences.sort()

    def _in_time(
        self, outcomes: Iterable[Exchange | Failure], progress: Progress
    ) -> Iterator[Exchange | Failure]:
        for outcome in outcomes:
            progress.advance(visit_work(self._turns[outcome.client], outcome.client in self._trainers))
            if outcome.client not in self._simulated:
                yield outcome

    def _mark_absent(self, name: str, cause: str) -> None:
        self.absences.append(Absence(name, cause, name in self._trainers, self._seen[name].score))
