"""What the model makes of a query, before any fitted threshold or temperature."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import TypeVar, cast

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from fedqa.config import Settings
from fedqa.model.encoder import TextEncoder
from fedqa.model.head import Head
from fedqa.model.patch import Patch
from fedqa.model.tokenizer import Tokens
from fedqa.model.trainable import Fixed
from fedqa.selection.policies import answering_policy
from fedqa.tasks.reading.cues import token_cues
from fedqa.tasks.reading.outcomes import WORDLESS, Scan, attend, scan_windows
from fedqa.tasks.reading.passage import Passage, tokenize_passage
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


Read = Callable[[Sequence[Query]], list[Evidence]]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Model:
    """One client's model, fixed."""

    settings: Settings
    backbone: TextEncoder
    patch: Patch
    head: Head

    @classmethod
    def of(cls, fixed: Fixed) -> "Model":
        return cls(fixed.settings, cast(TextEncoder, fixed.backbone), fixed.patch, Head(**fixed.head))

    @cached_property
    def _rounded_patch(self) -> Patch:
        return self.patch.to(self.backbone.device, self.backbone.dtype)

    def read(self, queries: Sequence[Query]) -> list[Evidence]:
        return self.weigh(queries, self.scan)

    def remembering(self) -> Read:
        """As `read`, but it runs the backbone once for each input, however many thresholds are tried."""
        return remember(partial(self.weigh, scan=remember(self.scan)))

    def weigh(
        self, queries: Sequence[Query], scan: Callable[[Sequence[Query]], list[Scan]]
    ) -> list[Evidence]:
        attends, tokenizer = answering_policy(self.settings).attends, self.backbone.tokenizer
        passes = [query.one_answer_each() if attends else [query] for query in queries]
        scans = iter(scan([query._replace(marks=None) for own in passes for query in own]))
        evidence = []
        for own in passes:
            passage = tokenize_passage(tokenizer, own[0].passage)
            cues = [token_cues(tokenizer, passage, query) for query in own]
            logits = attend(self.head, list(islice(scans, len(own))), cues).cpu().numpy()
            evidence.append(Evidence(passage, logits, best_spans(passage, logits[0, :, len(WORDLESS) :])))
        return evidence

    @torch.no_grad()
    def scan(self, queries: Sequence[Query]) -> list[Scan]:
        tokenizer, scans = self.backbone.tokenizer, []
        layouts = (lay_out(tokenizer, self.settings.reading, query)[1] for query in queries)
        # Features are large, so only as many are held as one batch and one passage need.
        for group in self.backbone.fill_batches(layouts, lambda windows: sum(len(w.tokens) for w in windows)):
            features = iter(self._encode([window.tokens for windows in group for window in windows]))
            for windows in group:
                owned = [slice(w.owned.start + w.shift, w.owned.stop + w.shift) for w in windows]
                own = list(islice(features, len(windows)))
                if self.settings.selection.encoder_dropout:
                    scans.append(self._scan_with_dropout([w.tokens for w in windows], own, owned))
                else:
                    scans.append(scan_windows(self.head, own, owned, tokenizer.opening_length))
        return scans

    def _scan_with_dropout(self, inputs: list[Tokens], plain: list[torch.Tensor], owned: list[slice]) -> Scan:
        """Each masked view comes from a pass of its own, with the head's mask on top."""
        encode = partial(
            self.backbone.encode_with_dropout, patch=self._rounded_patch, rate=self.settings.selection.dropout
        )
        views = []
        for view, mask in enumerate(self.head.masks):
            features = [encode(tokens, seed=view) for tokens in inputs] if view else plain
            head = replace(self.head, masks=mask[None])
            views.append(scan_windows(head, features, owned, self.backbone.tokenizer.opening_length))
        return Scan(*map(torch.cat, zip(*views, strict=True)))

    def _encode(self, inputs: list[Tokens]) -> list[torch.Tensor]:
        batches = self.backbone.fill_batches(inputs, len)
        return [
            features for batch in batches for features in self.backbone.encode(batch, self._rounded_patch)
        ]


def remember(
    function: Callable[[Sequence[Query]], list[Result]],
) -> Callable[[Sequence[Query]], list[Result]]:
    known: dict[Query, Result] = {}

    def once_each(queries: Sequence[Query]) -> list[Result]:
        new = [query for query in dict.fromkeys(queries) if query not in known]
        known.update(zip(new, function(new), strict=True))
        return [known[query] for query in queries]

    return once_each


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
