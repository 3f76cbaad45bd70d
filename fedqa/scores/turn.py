"""One answer against its references, by each benchmark's own rules."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from fedqa.scores.overlap import FULL, NONE, Overlap, overlap, words

# Not taken from fedqa.data, which the server may not import.
Benchmark = Literal["coqa", "quac", "squad"]

NO_ANSWER: dict[Benchmark, str] = {"coqa": "unknown", "quac": "CANNOTANSWER", "squad": ""}
LEAST_AGREEMENT = 40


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
    return score_spelled(benchmark, references, spell_answer(benchmark, answer))


def score_spelled(benchmark: Benchmark, references: Sequence[str], answer: str) -> TurnScore:
    """Takes `answer` as it stands, as the official scripts do: in CoQA and QuAC an empty one is wrong."""
    references = scored_references(benchmark, references)
    matches = [_match(benchmark, answer, reference) for reference in references]
    if benchmark == "squad" or len(matches) == 1:
        return _mean([_best(matches)])
    score = _mean([_best(matches[:place] + matches[place + 1 :]) for place in range(len(matches))])
    return score._replace(
        counted=benchmark != "quac" or agreement(benchmark, references).f1 >= LEAST_AGREEMENT
    )


def agreement(benchmark: Benchmark, references: Sequence[str]) -> TurnScore:
    """The human score: each reference against the best of the others. A lone one agrees with itself."""
    references = list(scored_references(benchmark, references))
    if len(references) == 1:
        return _mean([FULL])
    return _mean(
        [
            _best([_match(benchmark, one, other) for other in references[:place] + references[place + 1 :]])
            for place, one in enumerate(references)
        ]
    )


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


def _best(matches: Sequence[Overlap]) -> Overlap:
    # Tuples compare by F1 first, and an exact match always has the best F1.
    return max(matches)


def _mean(matches: Sequence[Overlap]) -> TurnScore:
    f1, em, precision, recall = (100 * (sum(shares) / len(matches)) for shares in zip(*matches, strict=True))
    return TurnScore(f1, em, precision, recall)
