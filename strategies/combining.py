"""From a round's updates to each client's next weights, through the method's own rule."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from fedqa.errors import RunError
from fedqa.methods.method import Method, ServerRound, Update
from fedqa.payload import Weights, nested, unnested
from strategies.aggregation import average
from strategies.state import ServerState

Combined = tuple[dict[str, Weights], Weights]
"""The aggregates by client, and the method's memory."""


def combine_at_server(method: Method, state: ServerState, updates: Iterator[Update]) -> Combined:
    return _ask(method, state, list(state.views), updates, dict(state.memory))


def combine_at_peers(
    method: Method, state: ServerState, updates: Iterator[Update], heard: Mapping[str, list[str]]
) -> Combined:
    """Each peer is a server to itself, with a memory of its own."""
    sent = {update.client: update for update in updates}
    aggregates, memory = {}, Weights()
    for place, client in enumerate(state.views):
        if client in sent:
            own = [name for name in sorted([client, *heard[client]]) if name in sent]
            known = unnested(str(place), state.memory)
            results, known = _ask(method, state, own, (sent[name] for name in own), known)
            aggregates[client] = results.get(client, sent[client].weights)
            memory |= nested(str(place), known)
    return aggregates, state.memory | memory


def _ask(
    method: Method, state: ServerState, clients: list[str], updates: Iterator[Update], memory: Weights
) -> Combined:
    sent = {client: state.views[client].weights for client in clients}
    server = ServerRound(
        state.number + 1, updates, sent, memory, partial(average, settings=method.settings.server)
    )
    aggregates = method.aggregate(server)
    if not isinstance(aggregates, Mapping) or aggregates.keys() - sent.keys():
        raise RunError(f"the aggregate of method={method.name} must map clients' names to weights")
    distinct = {id(weights): weights for weights in aggregates.values()}
    checked = {key: _check(method, weights, sent[clients[0]]) for key, weights in distinct.items()}
    return {client: checked[id(weights)] for client, weights in aggregates.items()}, server.memory


def _check(method: Method, weights: Weights, like: Weights) -> Weights:
    if weights.keys() != like.keys() or any(np.shape(weights[name]) != like[name].shape for name in like):
        raise RunError(f"the aggregate of method={method.name} has other tensors than it shares")
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise RunError(f"the aggregate of method={method.name} is not finite")
    return {name: np.asarray(array, dtype=np.float32) for name, array in weights.items()}
