"""Seconds for a training pass and an evaluation pass over all clients, from a sample of their turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch

from clients.training import train
from experiments.bench.measure import timed
from experiments.bench.rate import product_rate
from experiments.bench.stock import BATCH_SIZE, Feature, Stock
from fedqa.config import Settings
from fedqa.data.dialogue import Dialogue
from fedqa.data.item import Shard
from fedqa.data.shards import load_shards
from fedqa.methods import find_method
from fedqa.model.backbone import Backbone
from fedqa.model.hardware import use_threads
from fedqa.model.tokenizer import Tokenizer
from fedqa.tasks.reading.condition import describe_client
from fedqa.tasks.reading.conversation import converse, gold_query
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.task import Reading
from fedqa.tasks.reading.windows import lay_out

STOCK_TRAINING_BATCHES, STOCK_EVALUATION_BATCHES = 5, 10
OUR_TURNS = 120


@dataclass(frozen=True)
class Passes:
    """Seconds for one pass over every client's split."""

    train: float
    val: float
    test: float

    def job(self, settings: Settings) -> float:
        rounds = settings.rounds * bool(find_method(settings).trains)
        return (
            rounds * (settings.client_share * settings.train.epochs * self.train + self.val)
            + self.val
            + self.test
        )


def stock_passes(settings: Settings, autocast: bool) -> Passes:
    """Training batches are shuffled. Evaluation batches keep the data's order, which pads least."""
    use_threads(settings)
    stock, shards, random = Stock(settings, autocast), load_shards(settings.data), np.random.default_rng(0)
    training, val, test = (stock.features(_pooled(shards, split)) for split in ("train", "val", "test"))
    shuffled = [training[place] for place in random.permutation(len(training))]
    stock.train(shuffled[-BATCH_SIZE:])  # the first step allocates
    sample = shuffled[: STOCK_TRAINING_BATCHES * BATCH_SIZE]
    training_rate = timed(lambda: stock.train(sample)) / _tokens(sample)
    held_out = val + test
    firsts = random.permutation(range(0, len(held_out), BATCH_SIZE))[:STOCK_EVALUATION_BATCHES]
    in_order = [feature for first in sorted(firsts) for feature in held_out[first : first + BATCH_SIZE]]
    stock.evaluate(in_order[:BATCH_SIZE])
    rate = timed(lambda: stock.evaluate(in_order)) / _tokens(in_order)
    return Passes(training_rate * _tokens(training), rate * _tokens(val), rate * _tokens(test))


def our_passes(settings: Settings) -> dict[str, float]:
    """`settings.cache` must be empty. Evaluation is whole: own history, decoding and confidence."""
    use_threads(settings)
    backbone, shards = Backbone(settings), load_shards(settings.data)

    def tokens(dialogues: Sequence[Dialogue]) -> int:
        return _count_tokens(backbone.tokenizer, settings, dialogues)

    training, test = _pooled(shards, "train"), _pooled(shards, "test")
    sample = _sample(training)
    task = Reading(settings, backbone, shards[0], sample)
    trainable = task.trainable(describe_client(backbone, settings, shards[0].val, 0))
    scale = tokens(training) / tokens(sample) / settings.train.epochs
    cold, cached = (scale * timed(lambda: train(trainable, task, 1, None, 0)) for _ in range(2))
    model = Model.of(trainable.fixed())
    asked = _sample(test)
    seconds = timed(lambda: list(converse(model.read, settings, Calibration(polar=True), asked)))
    weights = sum(
        part.in_features * part.out_features
        for layer in backbone.anatomy.layers
        for part in layer.modules()
        if isinstance(part, torch.nn.Linear)
    )
    return {
        "train_cold": cold,
        "train_cached": cached,
        "test": seconds * tokens(test) / tokens(asked),
        "rate": 2 * weights * tokens(asked) / seconds,
        "peak_rate": product_rate(backbone.precision, backbone.device),
    }


def _pooled(shards: Sequence[Shard], split: str) -> list[Dialogue]:
    return list(chain.from_iterable(getattr(shard, split) for shard in shards))


def _sample(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    shuffled = [dialogues[place] for place in np.random.default_rng(0).permutation(len(dialogues))]
    return shuffled[
        : 1 + np.searchsorted(np.cumsum([len(dialogue.turns) for dialogue in shuffled]), OUR_TURNS)
    ]


def _tokens(features: Sequence[Feature]) -> int:
    return sum(len(feature["input_ids"]) for feature in features)


def _count_tokens(tokenizer: Tokenizer, settings: Settings, dialogues: Sequence[Dialogue]) -> int:
    queries = (gold_query(settings, one, number) for one in dialogues for number in range(len(one.turns)))
    return sum(
        len(window.tokens) for query in queries for window in lay_out(tokenizer, settings.reading, query)[1]
    )
