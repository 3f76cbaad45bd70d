"""What the head knows of each passage token besides its features, as numbers that it weighs and adds.

A few hundred turns cannot teach the backbone that a dialogue moves on through its passage, but they are
enough for a dozen weights.
"""

import numpy as np

from fedqa.model.head import CUES
from fedqa.model.tokenizer import Tokenizer
from fedqa.tasks.reading.passage import Passage, split_text
from fedqa.tasks.reading.windows import Query

SENTENCE_DISTANCES = (-5, -2, -1, 0, 1, 2, 3, 6)
REST_OF_SENTENCE, LAST_ANSWER, OLDER_ANSWER, ANSWERED_SENTENCE, SENTENCE_OVERLAP, NEAR_OVERLAP = range(
    9, CUES
)
"""The columns after the nine classes of distance, in sentences, from the last span that was kept."""
NEAR = np.bartlett(17)


def token_cues(tokenizer: Tokenizer, passage: Passage, query: Query) -> np.ndarray:
    """[tokens, CUES]"""
    cues = np.zeros((len(passage), CUES), dtype=np.float32)
    if len(passage):
        _mark_answers(cues, passage, query.marks)
        _mark_overlap(cues, passage, split_text(tokenizer, query.question).stems)
    return cues


def _mark_answers(cues: np.ndarray, passage: Passage, marks: tuple[tuple[int, int], ...]) -> None:
    spans = [tokens for mark in marks if (tokens := passage.tokens_of(*mark))]
    if not spans:
        return
    *older, (first, last) = spans
    distances = passage.sentences - passage.sentences[last]
    places = np.digitize(distances, SENTENCE_DISTANCES)
    places[last:][distances[last:] == 0] = REST_OF_SENTENCE
    places[first : last + 1] = LAST_ANSWER
    cues[np.arange(len(passage)), places] = 1
    for first, last in older:
        cues[first : last + 1, OLDER_ANSWER] = 1
    cues[:, ANSWERED_SENTENCE] = np.isin(passage.sentences, [passage.sentences[span[0]] for span in spans])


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
