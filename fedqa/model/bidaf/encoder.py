"""BiDAF as a backbone: the reading task's head reads its features as it reads a transformer's."""

from collections.abc import Sequence, Set
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import pad

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.model.bidaf.batching import GROUP_TOKENS, arrange
from fedqa.model.bidaf.lexicon import Lexicon
from fedqa.model.bidaf.network import Network
from fedqa.model.bidaf.tokenizer import QUESTION, WordTokenizer
from fedqa.model.encoder import TextEncoder
from fedqa.model.hardware import choose_device, choose_precision
from fedqa.model.patch import Patch
from fedqa.model.tokenizer import Tokens
from fedqa.model.words import open_pipeline, pipeline_revision


class Bidaf(TextEncoder):
    """It holds the word vectors, which are frozen and public. All other weights come with a pass."""

    has_head = False
    packed = True
    patched_layers = 1

    def __init__(
        self,
        settings: Settings,
        revision: str | None = None,
        parts: Set[str] | None = None,
        bundled: Path | None = None,
    ) -> None:
        pipeline = open_pipeline(settings.words, revision, bundled)
        if pipeline.vocab.vectors.mode == "floret":
            raise InputError(
                f"words={settings.words} builds its vectors from parts of words, and bidaf needs a table of "
                "whole words; en_core_web_md has one"
            )
        self.revision, self.sites = pipeline_revision(pipeline), []
        self.device = choose_device(settings.device)
        self.precision = choose_precision(settings, self.device, frozen=False)
        self.dtype = torch.bfloat16 if self.precision == "bf16" else torch.float32
        self.tokenizer, self._lexicon = WordTokenizer(), Lexicon(pipeline.vocab.vectors)
        self._settings = settings
        self._network, head = self._draw(0)
        self._network.to(self.device, self.dtype).requires_grad_(False)
        self.head_start = head.state_dict()

    @classmethod
    def bundle(cls, settings: Settings, revision: str, folder: Path) -> None:
        open_pipeline(settings.words, revision).to_disk(folder)

    def serves(self, settings: Settings) -> bool:
        asked, own = (
            one.model_dump(include={"backbone", "words", "bidaf"}) for one in (settings, self._settings)
        )
        return asked == own and choose_precision(settings, self.device, frozen=False) == self.precision

    def replaceable(self, random: torch.Generator) -> dict[str, Tensor]:
        return self._draw(int(torch.randint(2**62, (), generator=random)))[0].state_dict()

    def encode(
        self, inputs: Sequence[Tokens], patch: Patch | None, keep: Sequence[np.ndarray] | None = None
    ) -> list[Tensor]:
        """With dropout wherever gradients are on."""
        if keep:
            inputs = [Tokens(one.ids[kept], one.types[kept]) for one, kept in zip(inputs, keep, strict=True)]
        return self._run(inputs, patch, self._settings.bidaf.dropout * torch.is_grad_enabled())

    def encode_with_dropout(self, tokens: Tokens, patch: Patch, rate: float, seed: int) -> Tensor:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            return self._run([tokens], patch, rate)[0]

    def _draw(self, seed: int) -> tuple[Network, nn.Linear]:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            network = Network(self._settings.bidaf, self._lexicon.width)
            return network, nn.Linear(network.width, 2)

    def _run(self, inputs: Sequence[Tokens], patch: Patch | None, rate: float) -> list[Tensor]:
        entries, groups = arrange(inputs, self._lexicon, GROUP_TOKENS[self.device.type])
        weights = patch.to(self.device, self.dtype).replacements if patch else {}
        outputs = functional_call(self._network, weights, (entries, groups, rate))
        features = {}
        for group, (questions, passages) in zip(groups, outputs, strict=True):
            for member, question, passage in zip(group.members, questions, passages, strict=True):
                asked = int(np.sum(inputs[member].types == QUESTION))
                told = len(inputs[member]) - asked
                # The question's tokens have only their u, where the passage's have their h.
                question = pad(question[:asked], (0, self._network.width - question.shape[1]))
                silent, words, _ = passage.split([1, told - 1, len(passage) - told])
                features[member] = torch.cat([silent, question, words]).float()
        return [features[member] for member in range(len(inputs))]
