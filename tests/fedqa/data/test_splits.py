import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fedqa.config import DataSettings
from fedqa.data.splits import split_shard
from fedqa.errors import InputError

seeded = settings(max_examples=60)
repeats = st.lists(st.integers(1, 4), min_size=3, max_size=25)


def spelled_variously(dialogue, repeats):
    return [
        dialogue(f"{p}-{n}", f"text{' ' * n}{p}") for p, times in enumerate(repeats) for n in range(times)
    ]


@seeded
@given(repeats, st.floats(0.01, 0.49), st.floats(0.01, 0.49), st.integers(0, 99))
def test_every_dialogue_is_in_one_split_with_all_of_its_passage(dialogue, repeats, val, test, seed):
    dialogues = spelled_variously(dialogue, repeats)
    shard = split_shard(
        "a", {"train": dialogues}, DataSettings(val_share=val, test_share=test, split_seed=seed)
    )
    splits = (shard.train, shard.val, shard.test)
    assert all(splits)
    assert sorted(d.id for split in splits for d in split) == sorted(d.id for d in dialogues)
    assert sum(len({d.id.split("-")[0] for d in split}) for split in splits) == len(repeats)


@seeded
@given(repeats, st.sampled_from(["train", "val", "test"]), st.integers(1, 12))
def test_a_cap_takes_a_prefix_and_changes_no_other_split(dialogue, repeats, capped, cap):
    given = {"train": spelled_variously(dialogue, repeats)}
    whole = split_shard("a", given, DataSettings())
    shard = split_shard("a", given, DataSettings(**{f"max_{capped}": cap}))
    for split in ("train", "val", "test"):
        assert getattr(shard, split) == getattr(whole, split)[: cap if split == capped else None]


def test_splits_follow_the_shares_and_the_split_seed_but_not_the_order_or_the_name(dialogue):
    dialogues = [dialogue(number, f"text {number}") for number in range(50)]
    shard = split_shard("a", {"train": dialogues}, DataSettings(test_share=0.4))
    assert (len(shard.train), len(shard.val), len(shard.test)) == (20, 10, 20)
    assert split_shard("b", {"train": dialogues[::-1]}, DataSettings(test_share=0.4)).test == shard.test
    assert (
        split_shard("a", {"train": dialogues}, DataSettings(test_share=0.4, split_seed=1)).test != shard.test
    )


def test_an_official_test_file_is_kept_whole_and_validation_comes_from_training(dialogue):
    train, test = ([dialogue(f"{split}{n}", f"{split} {n}") for n in range(10)] for split in "ab")
    shard = split_shard("a", {"train": train, "test": test}, DataSettings())
    assert {d.id for d in shard.test} == {d.id for d in test}
    assert (len(shard.train), len(shard.val)) == (8, 2)


def test_too_few_passages_name_the_client(dialogue):
    with pytest.raises(InputError, match="client 'hr' has too few passages: 2"):
        split_shard("hr", {"train": [dialogue(n, f"text {n % 2}") for n in range(9)]}, DataSettings())


@seeded
@given(st.lists(st.integers(1, 4), min_size=5, max_size=25), st.integers(2, 5))
def test_folds_test_each_passage_once_and_never_beside_its_training(dialogue, repeats, folds):
    dialogues = spelled_variously(dialogue, repeats)
    shards = [split_shard("a", {"train": dialogues}, DataSettings(folds=folds, fold=n)) for n in range(folds)]
    assert sorted(d.id for shard in shards for d in shard.test) == sorted(d.id for d in dialogues)
    for shard in shards:
        sizes = [len({d.id.split("-")[0] for d in split}) for split in (shard.train, shard.val, shard.test)]
        assert all(sizes) and sum(sizes) == len(repeats)
        assert abs(sizes[2] - len(repeats) / folds) < 1


@pytest.mark.parametrize(
    ("passages", "splits", "folds", "fold", "cause"),
    [
        (9, ["train", "test"], 3, 0, "test file of its own"),
        (4, ["train"], 5, 0, "too few passages for 5 folds: 4"),
        (3, ["train"], 2, 0, "too few passages for 2 folds: 3"),
        (9, ["train"], 3, 3, "data.fold=3"),
    ],
)
def test_folds_that_cannot_be_cut_are_refused(dialogue, passages, splits, folds, fold, cause):
    given = {split: [dialogue(n, f"{split} {n}") for n in range(passages)] for split in splits}
    with pytest.raises(InputError, match=cause):
        split_shard("a", given, DataSettings(folds=folds, fold=fold))
