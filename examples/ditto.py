"""Ditto (Li et al. 2021): each client answers with a model of its own, pulled toward the shared one."""

from fedqa.methods import Hyper


class Ditto(Hyper):
    name = "ditto"
    defaults = Hyper.defaults | {"options.pull": 0.1}

    def train(self, client):
        pull = self.settings.options["pull"]

        def pulled(batch):
            return batch.loss + pull / 2 * batch.distance(client.download)

        client.memory = client.fit(client.memory or client.weights, pulled)
        return client.fit(client.weights)

    def personalise(self, weights, memory):
        return memory or weights
