"""What the head knows of each passage token besides its features, as numbers that it weighs and adds.

A few hundred turns cannot teach the backbone that a dialogue moves on through its passage, but they are
enough for a few weights.
"""

from collections.abc import Sequence

import numpy as np

from fedqa.model.head import CUES
from fedqa.model.tokenizer import Tokenizer
from fedqa.tasks.reading.marks import Mark
from fedqa.tasks.reading.passage import Passage, split_text
from fedqa.tasks.reading.windows import Query

SENTENCE_DISTANCES = (-5, -2, -1, 0, 1, 2, 3, 6)
REST_OF_SENTENCE, LAST_ANSWER, OLDER_ANSWER, ANSWERED_SENTENCE = range(9, 13)
"""The columns after the nine classes of distance, in sentences, from the last mark."""
OPENING, DEPTH, PACE, SENTENCE_OVERLAP, NEAR_OVERLAP = range(13, CUES)
USUAL_TURNS = 15
"""In which a dialogue gets through its passage."""
NEAR = np.bartlett(17)


def token_cues(tokenizer: Tokenizer, passage: Passage, query: Query) -> np.ndarray:
    """[tokens, CUES]"""
    cues = np.zeros((len(passage), CUES), dtype=np.float32)
    if not len(passage):
        return cues
    if query.marks is not None:
        mark_answers(cues, passage, [mark for mark in query.marks if mark])
        mark_progress(cues, passage, len(query.marks))
        cues -= cues.mean(0)  # they say where an answer lies, not whether there is one
    _mark_overlap(cues, passage, split_text(tokenizer, query.question).stems)
    return cues


def mark_answers(cues: np.ndarray, passage: Passage, marks: Sequence[Mark]) -> None:
    """Each cue is its chance under the marks, so 0 or 1 where those are single spans."""
    if not marks:
        return
    sentences = passage.sentences
    firsts, lasts = np.stack([mark.by_token(passage) for mark in marks], axis=1)  # [marks, tokens] each
    ended = np.cumsum(lasts, axis=1) - lasts
    inside = (np.cumsum(firsts, axis=1) - ended).clip(0, 1)
    ended_in = np.bincount(sentences, lasts[-1])
    for sentence in np.flatnonzero(ended_in):
        classes = np.digitize(sentences - sentence, SENTENCE_DISTANCES)
        cues[np.arange(len(passage)), classes] += ended_in[sentence]
    cues[:, REST_OF_SENTENCE] = ended[-1] - ended[-1][np.searchsorted(sentences, sentences)]
    cues[:, LAST_ANSWER] = inside[-1]
    cues[:, OLDER_ANSWER] = 1 - (1 - inside[:-1]).prod(0)
    cues[:, ANSWERED_SENTENCE] = (
        1 - np.prod([1 - np.bincount(sentences, own) for own in firsts], 0)[sentences]
    )


def mark_progress(cues: np.ndarray, passage: Passage, earlier_turns: int) -> None:
    """Where a dialogue usually stands after that many turns, whatever its answers were."""
    sentences = passage.sentences
    cues[:, OPENING] = (sentences == 0) / (1 + earlier_turns)
    cues[:, DEPTH] = np.log1p(sentences) / 2 / (1 + earlier_turns)
    expected = min(1, (earlier_turns + 0.5) / USUAL_TURNS)
    cues[:, PACE] = 4 * np.abs((sentences + 0.5) / (sentences[-1] + 1) - expected)


def _mark_overlap(cues: np.ndarray, passage: Passage, asked: np.ndarray) -> None:
    """The question's words count by how few of the passage's sentences hold them."""
    count = passage.sentences[-1] + 1
    by_sentence, by_token = np.zeros(count), np.zeros(len(passage))
    for stem in np.unique(asked[asked > 0]):
        if len(holders := np.unique(passage.sentences[passage.stems == stem])):
            rarity = np.log(count / len(holders)) / np.log(count + 1)
            by_sentence[holders] += rarity
            by_token[passage.stems == stem] = rarity
    cues[:, SENTENCE_OVERLAP] = (by_sentence / max(1, by_sentence.max()))[passage.sentences]
    cues[:, NEAR_OVERLAP] = np.convolve(by_token, NEAR)[len(NEAR) // 2 :][: len(passage)]
