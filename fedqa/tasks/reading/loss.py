"""The training loss of a batch of turns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from fedqa.config import Settings
from fedqa.data.dialogue import Answer
from fedqa.methods.method import Batch
from fedqa.model.backbone import Backbone
from fedqa.model.tokenizer import Tokens
from fedqa.model.trainable import Trainable
from fedqa.tasks.reading.cues import token_cues
from fedqa.tasks.reading.outcomes import WORDLESS, outcome_logits, scan_windows
from fedqa.tasks.reading.passage import Passage
from fedqa.tasks.reading.windows import Query, Window, lay_out

RATIONALE_WEIGHT = 0.5


@dataclass(frozen=True)
class Example:
    """A turn's windows, each with the places that stay and the rows among those that are outcomes."""

    inputs: list[Tokens]
    keep: list[np.ndarray]
    owned: list[slice]
    cues: np.ndarray
    start: int
    end: int
    rationale: slice | None
    """For yes and no, the outcomes of the tokens that show it, if the data marks them."""


def make_example(
    backbone: Backbone, settings: Settings, query: Query, answer: Answer, random: np.random.Generator | None
) -> Example:
    """With `random`, the patched layers see only the answer's sentences and a sample of the others."""
    passage, windows = lay_out(backbone.tokenizer, settings.reading, query)
    evidence = passage.tokens_of(answer.start, answer.end)
    stays = np.ones(len(passage), dtype=bool)
    if random is not None:
        windows = _sample_windows(windows, evidence, random)
        stays[:] = False
        for window in windows:
            stays[window.owned.start : window.owned.stop] = True
        # Only packed inputs carry their positions, so only they can have gaps.
        if backbone.packed:
            stays = _sample_sentences(passage, stays, evidence, settings.train.passage_tokens, random)

    keep, owned = [], []
    for window in windows:
        shown = np.array(window.shown, dtype=np.int64)
        dropped = shown[~stays[shown]] if backbone.packed else shown[:0]
        places = np.delete(np.arange(len(window.tokens)), dropped + window.shift)
        keep.append(places)
        owned.append(
            slice(*np.searchsorted(places, np.add([window.owned.start, window.owned.stop], window.shift)))
        )

    outcomes = np.concatenate([np.ones(len(WORDLESS), dtype=bool), stays])
    start, end = (int(outcomes[:outcome].sum()) for outcome in target_outcomes(passage, answer))
    rationale = None
    if evidence and answer.kind in ("yes", "no"):
        rationale = slice(
            *(len(WORDLESS) + int(stays[:token].sum()) for token in (evidence[0], evidence[1] + 1))
        )
    return Example(
        [window.tokens for window in windows],
        keep,
        owned,
        token_cues(backbone.tokenizer, passage, query)[stays],
        start,
        end,
        rationale,
    )


def target_outcomes(passage: Passage, answer: Answer) -> tuple[int, int]:
    if answer.kind != "span":
        return WORDLESS.index(answer.kind), WORDLESS.index(answer.kind)
    tokens = passage.tokens_of(answer.start, answer.end)
    return (tokens[0] + len(WORDLESS), tokens[1] + len(WORDLESS)) if tokens else (0, 0)


def batch_loss(backbone: Backbone, model: Trainable, examples: Sequence[Example]) -> Batch:
    """The mean over turns, and over start and end, of the cross-entropy.

    Yes and no are read where the model looks for a span, so their turns teach it to look at the rationale.
    """
    patch, head = model()
    inputs = [tokens for example in examples for tokens in example.inputs]
    features = iter(
        backbone.encode(inputs, patch, [places for example in examples for places in example.keep])
    )
    log_chances, targets, gains = [], [], []
    for example in examples:
        own = [next(features) for _ in example.inputs]
        scan = scan_windows(head, own, example.owned, backbone.tokenizer.opening_length)
        chances = outcome_logits(head, scan, example.cues)[0].log_softmax(-1)
        log_chances += [*chances]
        targets += [example.start, example.end]
        gains.append(chances[0, example.start] + chances[1, example.end])
        if example.rationale:
            share = chances[:, example.rationale].logsumexp(-1) - chances[:, len(WORDLESS) :].logsumexp(-1)
            gains.append(RATIONALE_WEIGHT * share.sum())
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
