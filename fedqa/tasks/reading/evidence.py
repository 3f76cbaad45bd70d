"""What the model makes of a query, before any fitted threshold or temperature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from fedqa.config import Settings
from fedqa.model.backbone import Backbone
from fedqa.model.head import Head
from fedqa.model.patch import Patch
from fedqa.model.trainable import Trainable
from fedqa.tasks.reading.outcomes import WORDLESS, outcome_logits, token_places
from fedqa.tasks.reading.passage import Passage
from fedqa.tasks.reading.windows import Query, lay_out

LENGTH_LIMITS = (8, 16, 32, 64, 128, 256)
"""The choices for the longest answer, in tokens."""


@dataclass(frozen=True)
class Evidence:
    passage: Passage
    logits: np.ndarray
    """[views, (start, end), outcomes]"""
    spans: dict[int, tuple[int, int]]
    """The first and last token of the best span under each length limit; empty if there is no span."""


@dataclass(frozen=True)
class Model:
    """One client's model, fixed."""

    settings: Settings
    backbone: Backbone
    patch: Patch
    head: Head

    @classmethod
    @torch.no_grad()
    def of(cls, settings: Settings, backbone: Backbone, trainable: Trainable) -> "Model":
        patch, head = trainable()
        own = Head(**{name: tensor.clone() for name, tensor in vars(head).items()})
        return cls(settings, backbone, patch, own)

    @torch.no_grad()
    def read(self, queries: Sequence[Query]) -> list[Evidence]:
        layouts = [lay_out(self.backbone.tokenizer, self.settings.reading, query) for query in queries]
        inputs = [window.tokens for _, windows in layouts for window in windows]
        features: dict[int, torch.Tensor] = {}
        for batch in self.backbone.inference_batches(inputs):
            encoded = self.backbone.encode([inputs[place] for place in batch], self.patch)
            features.update(zip(batch, encoded, strict=True))
        in_order = (features.pop(place) for place in range(len(inputs)))
        evidence = []
        for query, (passage, windows) in zip(queries, layouts, strict=True):
            own = [next(in_order) for _ in windows]
            owned = [slice(w.owned.start + w.shift, w.owned.stop + w.shift) for w in windows]
            places, question_place = token_places(passage, query.mark), self.backbone.tokenizer.opening_length
            logits = outcome_logits(self.head, own, owned, places, question_place).cpu().numpy()
            evidence.append(Evidence(passage, logits, best_spans(passage, logits[0, :, len(WORDLESS) :])))
        return evidence


def best_spans(passage: Passage, logits: np.ndarray) -> dict[int, tuple[int, int]]:
    """Spans of whole words with the highest start + end, from logits [2, tokens]."""
    if not len(passage):
        return {}
    reach = min(LENGTH_LIMITS[-1], len(passage))
    starts = np.where(passage.opens_word, logits[0], -np.inf)
    ends = np.pad(np.where(passage.closes_word, logits[1], -np.inf), (0, reach - 1), constant_values=-np.inf)
    scores = starts + sliding_window_view(ends, len(passage))  # [length - 1, first token]
    firsts, best = scores.argmax(1), scores.max(1)
    extents = {limit: int(best[:limit].argmax()) for limit in LENGTH_LIMITS}
    return {
        limit: (int(firsts[extent]), int(firsts[extent]) + extent)
        for limit, extent in extents.items()
        if np.isfinite(best[extent])
    }
