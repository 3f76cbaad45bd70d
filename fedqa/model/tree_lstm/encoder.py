"""The Tree-LSTM as a backbone: a parsed question in, one vector out."""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import dropout, layer_norm

from fedqa.config import Settings
from fedqa.model.encoder import Encoder
from fedqa.model.hardware import choose_device
from fedqa.model.patch import Patch
from fedqa.model.tree_lstm.cell import Forest, first_weights, root_states
from fedqa.model.tree_lstm.trees import Parser, Tree
from fedqa.model.words import open_pipeline, pipeline_revision

SPLITS_KEPT = 1024


class TreeLstm(Encoder):
    """The word vectors are part of its input, so they neither train nor travel."""

    precision = "fp32"
    dtype = torch.float32
    has_head = False
    patched_layers = 1

    def __init__(
        self,
        settings: Settings,
        revision: str | None = None,
        parts: Set[str] | None = None,
        bundled: Path | None = None,
    ) -> None:
        pipeline = open_pipeline(settings.words, revision, bundled)
        self.revision = pipeline_revision(pipeline)
        self.device, self.sites = choose_device(settings.device), []
        self.width, self._words = settings.template.hidden, settings.words
        self._parser = Parser(pipeline, settings.words)
        # By whole split, so that no parse depends on which others were known.
        self.parse = lru_cache(SPLITS_KEPT)(self._parser.__call__)

    @classmethod
    def bundle(cls, settings: Settings, revision: str, folder: Path) -> None:
        open_pipeline(settings.words, revision).to_disk(folder)

    def serves(self, settings: Settings) -> bool:
        return (settings.backbone, settings.words, settings.template.hidden) == (
            "tree-lstm",
            self._words,
            self.width,
        )

    def replaceable(self, random: torch.Generator) -> dict[str, Tensor]:
        norm = {"norm.weight": torch.ones(self.width), "norm.bias": torch.zeros(self.width)}
        return first_weights(self._parser.width, self.width, random) | norm

    def encode(self, trees: Sequence[Tree], patch: Patch, rate: float = 0) -> Tensor:
        """[trees, width], with dropout at `rate`."""
        forest, weights = Forest.of(trees, self.device), patch.replacements
        states = root_states(replace(forest, inputs=dropout(forest.inputs, rate)), weights)
        return dropout(layer_norm(states, (self.width,), weights["norm.weight"], weights["norm.bias"]), rate)
