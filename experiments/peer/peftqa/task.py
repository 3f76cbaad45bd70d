"""The model and the data, each loaded once in a worker."""

from functools import cache

import torch

from experiments.bench.stock import Feature, Stock
from fedqa.data.item import Shard
from fedqa.data.shards import load_shards
from fedqa.experiment import load_settings
from fedqa.model.hardware import worker_threads


@cache
def load_model(experiment: str) -> Stock:
    settings = load_settings(experiment)
    torch.set_num_threads(worker_threads(settings))
    return Stock(settings)


@cache
def load_data(experiment: str, partition: int, split: str) -> list[Feature]:
    return load_model(experiment).features(getattr(load_clients(experiment)[partition], split))


@cache
def load_clients(experiment: str) -> list[Shard]:
    return load_shards(load_settings(experiment).data)
