"""What the server holds between rounds: each client's weights, stored once where they are equal."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fedqa.compression import apply_change, compress, difference
from fedqa.config import Settings
from fedqa.payload import Payload, Weights, nested, unnested
from strategies.optimiser import step_toward


@dataclass(frozen=True, eq=False)
class View:
    """Weights exactly as their clients get them, and what led up to them."""

    weights: Weights
    moments: Weights = field(default_factory=dict)
    lost: Weights = field(default_factory=dict)
    """What compression has not yet delivered."""
    changes: tuple[Weights, ...] = ()
    """The last rounds' compressed downloads, oldest first, while they are smaller than the whole weights."""

    def advance(self, aggregate: Weights, settings: Settings, compressed: bool) -> "View":
        wanted, moments = step_toward(aggregate, self.weights, self.moments, settings)
        if not compressed:
            return View(wanted, moments)
        bits = settings.compression.bits
        change, lost = compress(difference(wanted, self.weights), self.lost, settings.compression)
        changes = (*self.changes, change)[1 - 32 // bits :]
        return View(apply_change(self.weights, change, bits), moments, lost, changes)

    def tensors(self) -> Weights:
        parts = {"weights": self.weights, "moments": self.moments, "lost": self.lost}
        parts |= {f"change{age}": change for age, change in enumerate(self.changes)}
        return {name: array for part, named in parts.items() for name, array in nested(part, named).items()}

    @classmethod
    def of(cls, tensors: Weights) -> "View":
        changes: list[Weights] = []
        while change := unnested(f"change{len(changes)}", tensors):
            changes.append(change)
        return cls(
            unnested("weights", tensors),
            unnested("moments", tensors),
            unnested("lost", tensors),
            tuple(changes),
        )


@dataclass(frozen=True)
class ServerState:
    number: int
    views: dict[str, View]
    holds: dict[str, int]
    """The round whose weights a client last trained from, and so still has. All can draw those of round 0."""
    memory: Weights = field(default_factory=dict)
    """The method's own."""

    @classmethod
    def first(cls, names: list[str], weights: Weights) -> "ServerState":
        return cls(0, dict.fromkeys(names, View(weights)), dict.fromkeys(names, 0))

    def download(self, client: str, compressed: bool) -> Payload:
        """The changes that the client has missed, or the whole weights if those are fewer bytes."""
        view, missed = self.views[client], self.number - self.holds[client]
        if not compressed or missed > len(view.changes):
            return Payload({}, view.weights)
        tensors: Weights = {}
        for place, change in enumerate(view.changes[len(view.changes) - missed :]):
            tensors |= nested(str(place), change)
        return Payload({"since": self.holds[client]}, tensors)

    def advance(
        self,
        aggregates: Mapping[str, Weights],
        memory: Weights,
        trained: set[str],
        settings: Settings,
        compressed: bool,
    ) -> "ServerState":
        made: dict[tuple[View, int], View] = {}
        views = {}
        for client, view in self.views.items():
            aggregate = aggregates.get(client, view.weights)
            if (key := (view, id(aggregate))) not in made:
                made[key] = view.advance(aggregate, settings, compressed)
            views[client] = made[key]
        return ServerState(self.number + 1, views, self.holds | dict.fromkeys(trained, self.number), memory)

    def pack(self) -> Payload:
        places = {view: place for place, view in enumerate(dict.fromkeys(self.views.values()))}
        tensors = nested("memory", self.memory)
        for view, place in places.items():
            tensors |= nested(str(place), view.tensors())
        views = {client: places[view] for client, view in self.views.items()}
        return Payload({"number": self.number, "views": views, "holds": self.holds}, tensors)

    @classmethod
    def unpack(cls, packed: Payload) -> "ServerState":
        parts: dict[str, Weights] = {}
        for name, array in packed.weights.items():
            part, _, rest = name.partition(".")
            parts.setdefault(part, {})[rest] = array
        places = packed.fields["views"]
        distinct = {place: View.of(parts.get(str(place), {})) for place in set(places.values())}
        views = {client: distinct[place] for client, place in places.items()}
        return cls(packed.fields["number"], views, packed.fields["holds"], parts.get("memory", {}))
