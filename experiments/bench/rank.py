"""Times ranking against transformers and peft as a user writes them, on the same pairs.

    python -m experiments.bench.rank --data FILE --set data.max_train=40 --set data.max_val=30 --set threads=1

It trains on the first client's training lists and scores its validation questions. The figures are pairs
in a second of CPU time, tokenising included.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch.nn.functional import binary_cross_entropy_with_logits

from clients.training import train
from experiments.commands.options import add_experiment_options, changes_from
from experiments.presets import resolve_settings
from fedqa.config import CacheSettings, Settings
from fedqa.data.rank.question import Question
from fedqa.data.shards import load_shards
from fedqa.model.anatomy import QUERY_AND_VALUE
from fedqa.model.backbone import Backbone
from fedqa.model.hardware import use_threads
from fedqa.model.source import load_pretrained
from fedqa.tasks.rank.scoring import score_all
from fedqa.tasks.rank.task import Ranking

EVALUATION_BATCH = 32


class StockRanker:
    """LoRA with r = 8 on query and value, and batches padded to the longest."""

    def __init__(self, settings: Settings, autocast: bool) -> None:
        self._settings, self._autocast = settings, torch.autocast("cpu", torch.bfloat16, enabled=autocast)
        pretrained = load_pretrained(settings.backbone, task="rank")
        names = {name.rpartition(".")[2] for name, _ in pretrained.model.named_modules()}
        lora = LoraConfig(task_type="SEQ_CLS", r=8, target_modules=sorted(names & QUERY_AND_VALUE))
        self._model: Any = get_peft_model(pretrained.model, lora)
        self._tokenizer = pretrained.tokenizer

    def train(self, lists: Sequence[Question]) -> None:
        self._model.train()
        optimiser = torch.optim.AdamW([p for p in self._model.parameters() if p.requires_grad], lr=5e-4)
        size = self._settings.train.batch_size
        for first in range(0, len(lists), size):
            chosen = lists[first : first + size]
            labels = torch.cat([torch.from_numpy(question.labels) for question in chosen])
            binary_cross_entropy_with_logits(self._scores(_pairs(chosen)), labels.float()).backward()
            optimiser.step()
            optimiser.zero_grad()

    @torch.no_grad()
    def evaluate(self, questions: Sequence[Question]) -> None:
        """Sorted by length and with the adapter merged, in the baseline's favour."""
        self._model = self._model.merge_and_unload().eval()
        pairs = sorted(_pairs(questions), key=lambda pair: len(pair[0]) + len(pair[1]))
        for first in range(0, len(pairs), EVALUATION_BATCH):
            self._scores(pairs[first : first + EVALUATION_BATCH])

    def _scores(self, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
        most = self._settings.rank.pair_tokens
        batch = self._tokenizer(pairs, padding=True, truncation=True, max_length=most, return_tensors="pt")
        with self._autocast:
            return self._model(**batch).logits[:, -1].float()


def measure(settings: Settings) -> dict[str, Any]:
    use_threads(settings)
    shard = load_shards(settings.data, "rank")[0]
    with tempfile.TemporaryDirectory() as cache:
        settings = settings.model_copy(update={"cache": CacheSettings(folder=cache), "device": "cpu"})
        task = Ranking(settings, Backbone(settings), shard)
        model, lists = task.trainable(task.describe(0)), task.examples(1, None)
        counts = {"train": len(_pairs(lists)), "evaluate": len(_pairs(shard.val))}

        def rates(training: Callable[[], object], evaluation: Callable[[], object]) -> dict[str, int]:
            seconds = map(_cpu_seconds, (training, evaluation))
            return {
                name: round(count / own) for (name, count), own in zip(counts.items(), seconds, strict=True)
            }

        def ours() -> dict[str, int]:
            return rates(
                lambda: train(model, task, 1, None, 0), lambda: list(score_all(model.fixed(), shard.val))
            )

        def stock(autocast: bool) -> dict[str, int]:
            ranker = StockRanker(settings, autocast)
            return rates(lambda: ranker.train(lists), lambda: ranker.evaluate(shard.val))

        results = {"pairs": counts, "precision": task.backbone.precision, "stock": stock(False)}
        if task.backbone.precision == "bf16":
            results["stock_bf16"] = stock(True)
        return results | {"first_round": ours(), "later_rounds": ours()}


def _pairs(questions: Sequence[Question]) -> list[tuple[str, str]]:
    return [(question.text, candidate) for question in questions for candidate in question.candidates]


def _cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_experiment_options(parser)
    options = parser.parse_args()
    changes = changes_from(options) | {"task": "rank"}
    print(json.dumps(measure(resolve_settings(options.experiment, options.data, changes)), indent=1))
