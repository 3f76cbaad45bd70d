"""A personalised aggregator: each client gets a mean that favours those whose updates point its way."""

import numpy as np

from fedqa.methods import Hyper


class Kin(Hyper):
    name = "kin"
    defaults = Hyper.defaults | {"options.sharpness": 5}

    def aggregate(self, server):
        updates = list(server.updates)
        for client, weights, _ in updates:
            # A client's direction is the sum of all its steps so far, which the server remembers.
            step = np.concatenate(
                [(weights[name] - server.sent[client][name]).ravel() for name in sorted(weights)]
            )
            server.memory[client] = server.memory.get(client, 0) + step

        def kinship(one, other):
            if one not in server.memory:
                return 1
            first, second = server.memory[one], server.memory[other]
            cosine = first @ second / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-12)
            return np.exp(self.settings.options["sharpness"] * float(cosine))

        return {
            client: server.average(
                update._replace(weight=update.weight * kinship(client, update.client)) for update in updates
            )
            for client in server.sent
        }
