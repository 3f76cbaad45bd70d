"""The stock baseline: transformers and peft as a user writes them, on the windows that FedQA reads."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor

from fedqa.config import Settings
from fedqa.data.dialogue import Dialogue
from fedqa.model.anatomy import QUERY_AND_VALUE
from fedqa.model.hardware import choose_device
from fedqa.model.source import load_pretrained
from fedqa.model.tokenizer import SubwordTokenizer
from fedqa.tasks.reading.conversation import gold_query
from fedqa.tasks.reading.windows import lay_out

BATCH_SIZE = 8
Feature = dict[str, Any]


class Stock:
    """LoRA with r = 8 on query and value, and batches of 8 padded to the longest."""

    def __init__(self, settings: Settings, autocast: bool = False) -> None:
        self.settings, self.device = settings, choose_device(settings.device)
        self._pretrained = load_pretrained(settings.backbone)
        self._tokenizer = SubwordTokenizer(self._pretrained.tokenizer, self._pretrained.max_length)
        self._autocast = torch.autocast(self.device.type, torch.bfloat16, enabled=autocast)
        names = {name.rpartition(".")[2] for name, _ in self._pretrained.model.named_modules()}
        lora = LoraConfig(task_type="QUESTION_ANS", r=8, target_modules=sorted(names & QUERY_AND_VALUE))
        self.model: Any = get_peft_model(self._pretrained.model, lora).to(self.device)

    def merge(self) -> None:
        """As a finished model is served: with the adapter folded into the weights."""
        self.model = self.model.merge_and_unload()

    def features(self, dialogues: Sequence[Dialogue]) -> list[Feature]:
        """One for each window of each turn, with gold history. A window without the span points at 0."""
        features = []
        for dialogue in dialogues:
            for number, turn in enumerate(dialogue.turns):
                query = gold_query(self.settings, dialogue, number)
                passage, windows = lay_out(self._tokenizer, self.settings.reading, query)
                answer = turn.answer
                span = (
                    passage.tokens_of(answer.start, answer.end) if answer and answer.kind == "span" else None
                )
                for window in windows:
                    inside = span is not None and all(token in window.shown for token in span)
                    start, end = (token + window.shift for token in span) if span and inside else (0, 0)
                    feature = {"input_ids": window.tokens.ids.tolist()}
                    if "token_type_ids" in self._pretrained.tokenizer.model_input_names:
                        feature["token_type_ids"] = window.tokens.types.tolist()
                    features.append(feature | {"start_positions": start, "end_positions": end})
        return features

    def train(self, features: Sequence[Feature]) -> None:
        """One pass, in the order given."""
        self.model.train()
        optimiser = torch.optim.AdamW([p for p in self.model.parameters() if p.requires_grad], lr=5e-4)
        for batch in self._batches(features):
            with self._autocast:
                loss = self.model(**batch).loss
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()

    @torch.no_grad()
    def evaluate(self, features: Sequence[Feature]) -> float:
        """The mean loss. Decoding the answers is left out, in the baseline's favour."""
        self.model.eval()
        total = 0.0
        for batch in self._batches(features):
            with self._autocast:
                total += self.model(**batch).loss.item() * len(batch["input_ids"])
        return total / len(features)

    def _batches(self, features: Sequence[Feature]) -> Iterator[dict[str, Tensor]]:
        for first in range(0, len(features), BATCH_SIZE):
            batch = self._pretrained.tokenizer.pad(
                list(features[first : first + BATCH_SIZE]), return_tensors="pt"
            )
            yield dict(batch.to(self.device))
