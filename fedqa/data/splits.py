"""A client's dialogues into training, validation and test, a whole passage at a time.

Where a task has no passages, its items' `group` stands for one.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from fedqa.config import DataSettings
from fedqa.data.item import Item, Shard
from fedqa.errors import InputError
from fedqa.seeds import derive_seed

SPLITS = ("train", "val", "test")


def passage_key(passage: str) -> int:
    """A hash that ignores white space."""
    return derive_seed("".join(passage.split()))


def by_passage(dialogues: Iterable[Item]) -> dict[int, list[Item]]:
    passages: dict[int, list[Item]] = defaultdict(list)
    for passage, neighbours in groupby(dialogues, key=lambda dialogue: dialogue.group):
        passages[passage_key(passage)].extend(neighbours)
    return passages


def split_shard(name: str, given: Mapping[str, Sequence[Item]], data: DataSettings) -> Shard:
    """`given` has "train", and "val" or "test" where those have files of their own."""
    passages = {split: by_passage(dialogues) for split, dialogues in given.items()}
    if empty := [split for split in given if not given[split]]:
        raise InputError(f"client '{name}' gets nothing from the {empty[0]} file; use fewer clients")
    train = passages["train"]
    shares = {"test": data.test_share, "val": data.val_share}
    wanted = [split for split in shares if split not in given]
    total = len(train)
    if total <= len(wanted):
        raise InputError(
            f"client '{name}' has too few {given['train'][0].unit}s: {total}, where training, validation "
            "and test each need one of their own; give it more data or use fewer clients"
        )
    order = sorted(train, key=lambda passage: derive_seed(data.split_seed, "split", passage))
    if data.folds:
        tested = _fold(name, order, given, data.folds, data.fold)
        passages["test"] = {passage: train.pop(passage) for passage in order[tested]}
        # Validation follows the tested part, so that it too moves from fold to fold.
        order = order[tested.stop :] + order[: tested.start]
        wanted.remove("test")
    for still_wanted, split in zip(range(len(wanted), 0, -1), wanted, strict=True):
        count = min(max(1, round(shares[split] * total)), len(train) - still_wanted)
        passages[split] = {passage: train.pop(passage) for passage in order[:count]}
        order = order[count:]
    caps = (data.max_train, data.max_val, data.max_test)
    shard = Shard(
        name,
        *(_shuffled(passages[split], data.split_seed)[:cap] for split, cap in zip(SPLITS, caps, strict=True)),
    )
    for split, items in (("validation", shard.val), ("test", shard.test)):
        if not any(item.counts for item in items):
            raise InputError(
                f"client '{name}' has no {split} question with {items[0].countable} "
                f"among its {len(items):,}, so it would have no {split} score; "
                "give it more such questions or use fewer clients"
            )
    return shard


def _fold(
    name: str, order: Sequence[int], given: Mapping[str, Sequence[Item]], folds: int, fold: int
) -> slice:
    """The tested one of `folds` parts of `order`, which differ in size by one at most."""
    if "test" in given:
        raise InputError(f"client '{name}' has a test file of its own, so data.folds cannot cut its test")
    if fold >= folds:
        raise InputError(f"data.fold={fold}, but data.folds={folds} counts from 0 to {folds - 1}")
    total = len(order)
    if total < folds or total - math.ceil(total / folds) < 1 + ("val" not in given):
        raise InputError(
            f"client '{name}' has too few {given['train'][0].unit}s for {folds} folds: {total}, "
            "where each fold needs one to test and leaves others for training and validation; "
            "give it more data or change the folds"
        )
    return slice(fold * total // folds, (fold + 1) * total // folds)


def _shuffled(passages: Mapping[int, list[Item]], seed: int) -> tuple[Item, ...]:
    ranked = {
        derive_seed(seed, "order", passage, position): dialogue
        for passage, dialogues in passages.items()
        for position, dialogue in enumerate(dialogues)
    }
    return tuple(ranked[rank] for rank in sorted(ranked))
