"""A client that took no part, fitting its own head around a patch from the finished hypernetwork."""

from clients.client import Client
from fedqa.payload import Weights


def fit_newcomer(client: Client, shared: Weights) -> None:
    """Its round 0 is the untrained model, round 1 has the generated patch, and later ones are local passes.

    It finishes with the best of them on its validation split. Nothing is sent anywhere.
    """
    client.open(send_weights=False)
    scores = [client.take_round(0, {}, trains=False, best=0).fields["score"]]
    if not client.backbone.has_head:
        scores[0] = -1
    last = client.settings.rounds + 1
    weights = {1: shared}
    for number in range(1, last + 1):
        reply = client.take_round(number, weights[number], number < last, best=scores.index(max(scores)))
        scores.append(reply.fields["score"])
        weights[number + 1] = reply.weights
    best = scores.index(max(scores))
    client.finish(best, weights.get(best, {}))
