"""One answer against its references, by each benchmark's own rules."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import add
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from fedqa.scores.overlap import FULL, NONE, Overlap, overlap, words

# Not taken from fedqa.data, which the server may not import.
Benchmark = Literal["coqa", "quac", "squad"]
Item = TypeVar("Item")

NO_ANSWER: dict[Benchmark, str] = {"coqa": "unknown", "quac": "CANNOTANSWER", "squad": ""}
LEAST_AGREEMENT = 0.4


class TurnScore(NamedTuple):
    """From 0 to 100. Precision and recall are against the reference that gives the best F1."""

    f1: float
    em: float
    precision: float
    recall: float
    counted: bool = True
    """False where QuAC leaves the turn out of F1 because its references disagree."""


def spell_answer(benchmark: Benchmark, answer: str) -> str:
    """The answer as the benchmark writes it: an empty one becomes its marker for no answer."""
    return answer or NO_ANSWER[benchmark]


def score_turn(benchmark: Benchmark, references: Sequence[str], answer: str) -> TurnScore:
    """An empty `answer` means unanswerable."""
    f1, em, precision, recall = answer_overlap(benchmark, references, spell_answer(benchmark, answer))
    return TurnScore(100 * f1, 100 * em, 100 * precision, 100 * recall, is_counted(benchmark, references))


def answer_overlap(benchmark: Benchmark, references: Sequence[str], answer: str) -> Overlap:
    """Takes `answer` as it is spelled, as the official scripts do: in CoQA, an empty one is not "unknown"."""
    matches = [_match(benchmark, answer, reference) for reference in scored_references(benchmark, references)]
    # Overlaps compare by F1 first, and an exact match always has the best F1.
    if benchmark == "squad" or len(matches) == 1:
        return max(matches)
    return _mean([max(others) for _, others in _leave_one_out(matches)])


def agreement(benchmark: Benchmark, references: Sequence[str]) -> Overlap:
    """The human score: each reference against the best of the others. A lone one agrees with itself."""
    references = scored_references(benchmark, references)
    if len(references) == 1:
        return FULL
    return _mean(
        [max(_match(benchmark, one, other) for other in others) for one, others in _leave_one_out(references)]
    )


def is_counted(benchmark: Benchmark, references: Sequence[str]) -> bool:
    return benchmark != "quac" or agreement(benchmark, references).f1 >= LEAST_AGREEMENT


def scored_references(benchmark: Benchmark, references: Sequence[str]) -> Sequence[str]:
    """The references that the benchmark goes by; its marker alone if it holds the turn unanswerable."""
    marker = NO_ANSWER[benchmark]
    if benchmark == "squad":
        references = [reference for reference in references if words(reference)]
    elif benchmark == "quac":
        spans = [reference for reference in references if reference != marker]
        references = spans if 2 * len(spans) > len(references) else []
    return references or [marker]


def _match(benchmark: Benchmark, answer: str, reference: str) -> Overlap:
    if benchmark != "quac":
        return overlap(words(answer), words(reference))
    # QuAC compares its marker letter for letter, and gives nothing for two texts without words.
    if reference == NO_ANSWER["quac"]:
        return FULL if answer == reference else NONE
    return overlap(answer_words, words(reference)) if (answer_words := words(answer)) else NONE


def _leave_one_out(items: Sequence[Item]) -> Iterator[tuple[Item, list[Item]]]:
    for place, item in enumerate(items):
        yield item, [*items[:place], *items[place + 1 :]]


def _mean(matches: Sequence[Overlap]) -> Overlap:
    # Not `sum`, which rounds differently from Python 3.12 on: QuAC's comparisons turn on the last bit.
    return Overlap(*(reduce(add, shares) / len(matches) for shares in zip(*matches, strict=True)))


def counting(counted: Iterable[bool]) -> np.ndarray:
    """Which of a client's turns its mean is over: all of them, where QuAC's rules would leave none."""
    mask = np.fromiter(counted, dtype=bool)
    return mask | (not mask.any())
