"""A variant's test turns as numbers. No text goes further than this module."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fedqa.data.dialogue import Dialogue
from fedqa.data.item import Shard
from fedqa.data.splits import passage_key
from fedqa.errors import InputError
from fedqa.report.results import Prediction, read_result
from fedqa.scores.turn import counting, score_turn
from fedqa.seeds import derive_seed


@dataclass(frozen=True)
class Outcome:
    """Of one client, over the turns that count. Scores are [seeds, turns], and the rest is [turns]."""

    f1: np.ndarray
    em: np.ndarray
    answered: np.ndarray
    floor: np.ndarray
    """The F1 of abstaining. A turn is answerable where that is 0."""
    passages: np.ndarray


def tests_of(folds: Iterable[Sequence[Shard]]) -> dict[str, list[Dialogue]]:
    """Each client's test dialogues, fold after fold."""
    tests: dict[str, list[Dialogue]] = defaultdict(list)
    for shard in (shard for shards in folds for shard in shards):
        tests[shard.name] += shard.test
    return tests


def fingerprint(tests: dict[str, list[Dialogue]]) -> int:
    """Equal for variants whose scores can be paired turn by turn."""
    return derive_seed(
        [
            (name, dialogue.passage, [(turn.question, turn.references) for turn in dialogue.turns])
            for name, dialogues in tests.items()
            for dialogue in dialogues
        ]
    )


def read_outcome(client: str, test: Sequence[Dialogue], runs: Sequence[Sequence[Path]]) -> Outcome:
    """`runs` has the folders by seed and fold."""
    turns = [(dialogue, turn) for dialogue in test for turn in dialogue.turns]
    scores = []
    for folds in runs:
        paths = [folder / "clients" / client / "predictions.jsonl" for folder in folds]
        rows = [row for path in paths for row in read_result(path, list[Prediction])]
        if [row.question for row in rows] != [turn.question for _, turn in turns]:
            raise InputError(
                f"{', '.join(map(str, paths))}: other turns than the client's test; delete to redo"
            )
        scores.append([(row.f1, row.em, row.kind != "unanswerable") for row in rows])
    silence = [score_turn(dialogue.benchmark, turn.references, "") for dialogue, turn in turns]
    counted = counting(score.counted for score in silence)
    f1, em, answered = np.array(scores, dtype=float)[:, counted].transpose(2, 0, 1)
    keys = [passage_key(dialogue.passage) for dialogue in test]
    passages = np.repeat(keys, [len(dialogue.turns) for dialogue in test])
    return Outcome(f1, em, answered, np.array([score.f1 for score in silence])[counted], passages[counted])
