"""The training loss of a batch of turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fedqa.config import Settings
from fedqa.data.dialogue import Answer
from fedqa.methods.method import Batch
from fedqa.model.encoder import TextEncoder
from fedqa.model.head import Head
from fedqa.model.tokenizer import Tokens
from fedqa.model.trainable import Trainable
from fedqa.tasks.reading.cues import token_cues
from fedqa.tasks.reading.outcomes import WORDLESS, attend, scan_windows
from fedqa.tasks.reading.passage import Passage
from fedqa.tasks.reading.windows import Query, Window, lay_out

RATIONALE_WEIGHT = 0.5


class Pass(NamedTuple):
    """A query's windows, each with the places that stay and the rows among those that are outcomes."""

    inputs: list[Tokens]
    keep: list[np.ndarray]
    owned: list[np.ndarray]
    cues: np.ndarray


@dataclass(frozen=True)
class Example:
    """All of a turn's passes have the same outcomes, so that they can be mixed and compared."""

    passes: list[Pass]
    rewritten: Pass | None
    start: int
    end: int
    rationale: slice | None
    """For yes and no, the outcomes of the tokens that show it, if the data marks them."""


def make_example(
    backbone: TextEncoder,
    settings: Settings,
    queries: Sequence[Query],
    answer: Answer,
    random: np.random.Generator | None,
    rewrite: str = "",
) -> Example:
    """With `random`, the patched layers see only the answer's sentences and a sample of the others."""
    passage, windows = lay_out(backbone.tokenizer, settings.reading, queries[0])
    evidence = passage.tokens_of(answer.start, answer.end)
    sampled = np.zeros(len(passage), dtype=bool)
    for window in windows if random is None else _sample_windows(windows, evidence, random):
        sampled[window.owned.start : window.owned.stop] = True
    stays = sampled
    # Only packed inputs carry their positions, so only they can have gaps.
    if random is not None and backbone.packed:
        stays = _sample_sentences(passage, sampled, evidence, settings.train.passage_tokens, random)

    outcomes = np.concatenate([np.ones(len(WORDLESS), dtype=bool), stays])
    start, end = (int(outcomes[:outcome].sum()) for outcome in target_outcomes(passage, answer))
    rationale = None
    if evidence and answer.kind in ("yes", "no"):
        rationale = slice(
            *(len(WORDLESS) + int(stays[:token].sum()) for token in (evidence[0], evidence[1] + 1))
        )
    passes = [_make_pass(backbone, settings, query, sampled, stays) for query in queries]
    rewritten = (
        _make_pass(backbone, settings, Query(passage.text, rewrite), sampled, stays) if rewrite else None
    )
    return Example(passes, rewritten, start, end, rationale)


def _make_pass(
    backbone: TextEncoder, settings: Settings, query: Query, sampled: np.ndarray, stays: np.ndarray
) -> Pass:
    """Of the windows that own a `sampled` token, with only those that stay as outcomes."""
    passage, windows = lay_out(backbone.tokenizer, settings.reading, query)
    windows = [window for window in windows if sampled[window.owned].any()] or windows[:1]
    keep, owned = [], []
    for window in windows:
        shown, own = (np.array(tokens, dtype=np.int64) for tokens in (window.shown, window.owned))
        dropped = shown[~stays[shown]] if backbone.packed else shown[:0]
        keep.append(np.delete(np.arange(len(window.tokens)), dropped + window.shift))
        owned.append(np.searchsorted(keep[-1], own[stays[own]] + window.shift))
    cues = token_cues(backbone.tokenizer, passage, query)[stays]
    return Pass([window.tokens for window in windows], keep, owned, cues)


def target_outcomes(passage: Passage, answer: Answer) -> tuple[int, int]:
    if answer.kind != "span":
        return WORDLESS.index(answer.kind), WORDLESS.index(answer.kind)
    tokens = passage.tokens_of(answer.start, answer.end)
    return (tokens[0] + len(WORDLESS), tokens[1] + len(WORDLESS)) if tokens else (0, 0)


def batch_loss(
    backbone: TextEncoder, model: Trainable, examples: Sequence[Example], consistency: float = 0
) -> Batch:
    """The mean over turns, and over start and end, of the cross-entropy.

    Yes and no are read where the model looks for a span, so their turns teach it to look at the rationale.
    A rewritten question adds its own cross-entropy and ExCorD's term (Kim et al. 2021):
    consistency · KL(original ‖ rewritten), with the rewritten one as a fixed teacher.
    """
    patch, tensors = model()
    head = Head(**tensors)
    passes = [one for example in examples for one in (*example.passes, example.rewritten) if one]
    inputs, keep = (
        [tokens for one in passes for tokens in one.inputs],
        [kept for one in passes for kept in one.keep],
    )
    features = iter(backbone.encode(inputs, patch, keep))

    def read(own: Sequence[Pass]) -> Tensor:
        scans = []
        for one in own:
            rows = [torch.from_numpy(rows).to(backbone.device, non_blocking=True) for rows in one.owned]
            scans.append(
                scan_windows(head, list(islice(features, len(rows))), rows, backbone.tokenizer.opening_length)
            )
        return attend(head, scans, [one.cues for one in own])[0].log_softmax(-1)

    log_chances, targets, gains = [], [], []
    for example in examples:
        chances = read(example.passes)
        log_chances += [*chances]
        targets += [example.start, example.end]
        gains.append(chances[0, example.start] + chances[1, example.end])
        if example.rationale:
            share = chances[:, example.rationale].logsumexp(-1) - chances[:, len(WORDLESS) :].logsumexp(-1)
            gains.append(RATIONALE_WEIGHT * share.sum())
        if example.rewritten:
            teacher = read([example.rewritten])
            divergence = (chances.exp() * (chances - teacher.detach())).sum()
            gains.append(teacher[0, example.start] + teacher[1, example.end] - consistency * divergence)
    return Batch(-torch.stack(gains).sum() / len(targets), log_chances, targets, model.parameters)


def _sample_windows(
    windows: list[Window], evidence: tuple[int, int] | None, random: np.random.Generator
) -> list[Window]:
    """Those that own the evidence, and at random as many as make two."""
    first, last = evidence or (0, -1)
    needed = [window.owned.start <= last and first < window.owned.stop for window in windows]
    order = np.argsort(random.random(len(windows)) - needed)
    return [windows[number] for number in sorted(order[: max(2, sum(needed))])]


def _sample_sentences(
    passage: Passage,
    available: np.ndarray,
    evidence: tuple[int, int] | None,
    budget: int,
    random: np.random.Generator,
) -> np.ndarray:
    sizes = np.bincount(passage.sentences[available], minlength=passage.sentences.max(initial=0) + 1)
    needed = np.zeros(len(sizes), dtype=bool)
    if evidence:
        needed[passage.sentences[evidence[0]] : passage.sentences[evidence[1]] + 1] = True
    order = np.argsort(random.random(len(sizes)) - needed)
    fits = np.cumsum(sizes[order]) - sizes[order] // 2 <= budget
    return available & np.isin(passage.sentences, order[fits | needed[order]])
