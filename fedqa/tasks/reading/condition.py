"""The kinds of answer that a client's training turns have."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from fedqa.config import Settings
from fedqa.data.dialogue import Answer, Dialogue
from fedqa.model.condition import describe
from fedqa.model.encoder import TextEncoder
from fedqa.model.hypernetwork import Condition
from fedqa.model.tokenizer import Tokens
from fedqa.tasks.reading.conversation import gold_query
from fedqa.tasks.reading.outcomes import WORDLESS
from fedqa.tasks.reading.windows import lay_out

SPAN_WORDS = (1, 3, 8, 20)
"""Upper limits of the classes of span length; one more class takes the rest."""


def describe_client(
    backbone: TextEncoder, settings: Settings, dialogues: Sequence[Dialogue], seed: int
) -> Condition:
    turns = [(dialogue, number) for dialogue in dialogues for number in range(len(dialogue.turns))]
    classes = [_answer_class(turn.answer) for dialogue in dialogues for turn in dialogue.turns if turn.answer]
    counts = np.bincount(classes, minlength=len(WORDLESS) + len(SPAN_WORDS) + 1)

    def first_window(turn: tuple[Dialogue, int]) -> Tokens:
        return lay_out(backbone.tokenizer, settings.reading, gold_query(settings, *turn))[1][0].tokens

    return describe(backbone, counts, turns, first_window, seed)


def has_polar_answers(dialogues: Sequence[Dialogue]) -> bool:
    turns = (turn for dialogue in dialogues for turn in dialogue.turns)
    return any(turn.answer and turn.answer.kind in ("yes", "no") for turn in turns)


def _answer_class(answer: Answer) -> int:
    if answer.kind != "span":
        return WORDLESS.index(answer.kind)
    return len(WORDLESS) + bisect_left(SPAN_WORDS, len(answer.text.split()))
