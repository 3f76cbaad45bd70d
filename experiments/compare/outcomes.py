"""A variant's test turns as numbers. No text goes further than this module."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fedqa.data.item import Item, Shard
from fedqa.data.splits import passage_key
from fedqa.errors import InputError
from fedqa.report.results import read_result, read_rows
from fedqa.scores.turn import counting
from fedqa.seeds import derive_seed
from fedqa.systems.declaration import System


@dataclass(frozen=True)
class Outcome:
    """Of one client, over the turns that count."""

    scores: dict[str, np.ndarray]
    """By key, [seeds, turns]."""
    answered: np.ndarray
    floor: np.ndarray
    """[turns]: the first score of the rule without learning. In reading, 0 marks an answerable turn."""
    passages: np.ndarray
    """[turns]: a hash of `Item.group`."""


def tests_of(folds: Iterable[Sequence[Shard]]) -> dict[str, list[Item]]:
    """Each client's test items, fold after fold."""
    tests: dict[str, list[Item]] = defaultdict(list)
    for shard in (shard for shards in folds for shard in shards):
        tests[shard.name] += shard.test
    return tests


def fingerprint(tests: dict[str, list[Item]]) -> int:
    """Equal for variants whose scores can be paired turn by turn."""
    return derive_seed([(name, item.content()) for name, items in tests.items() for item in items])


def read_outcome(
    system: System, client: str, test: Sequence[Item], runs: Sequence[Sequence[Path]]
) -> Outcome:
    """`runs` has the folders by seed and fold."""
    asked, figures = [item for item in test for _ in range(item.size)], []
    for folds in runs:
        homes = [folder / "clients" / client for folder in folds]
        paths = [home / "predictions.jsonl" for home in homes]
        rows = [row for path in paths for row in read_rows(path, system.name)]
        floors = (read_result(home / "floor.json", dict[str, list[float]]) for home in homes)
        floor = [score for columns in floors for score in columns.get(system.key, ())]
        if [row.dialogue for row in rows] != [item.id for item in asked] or len(floor) != len(rows):
            raise InputError(
                f"{', '.join(map(str, paths))}: other turns than the client's test; delete to redo"
            )
        figures.append(
            [(*(getattr(row, key) for key in system.scores), row.kind != "unanswerable") for row in rows]
        )
    counted = counting(row.counted for row in rows)
    *scores, answered = np.array(figures, dtype=float)[:, counted].transpose(2, 0, 1)
    passages = np.repeat([passage_key(item.group) for item in test], [item.size for item in test])
    return Outcome(
        dict(zip(system.scores, scores, strict=True)), answered, np.array(floor)[counted], passages[counted]
    )
