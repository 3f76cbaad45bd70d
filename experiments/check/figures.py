"""The figures of a data check, as `--json` prints them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from statistics import median_low
from typing import Any, get_args

from experiments.estimate import estimate_seconds
from fedqa.config import Settings
from fedqa.data.corpus import Corpus
from fedqa.data.dialogue import Kind
from fedqa.data.item import Item, Shard
from fedqa.data.notes import Note, Outcome, count
from fedqa.data.splits import SPLITS, by_passage, split_shard
from fedqa.errors import InputError

TURNS_TO_CALIBRATE = 100  # ten for each of ten bins
TURNS_TO_COMPARE = 250  # with scores spread by 40 points between turns, a 95% interval of 5 points either way

Figures = dict[str, Any]


def check_figures(corpus: Corpus, settings: Settings) -> Figures:
    """A client that cannot be split has a `problem`, and None for what depends on its splits."""
    shards, problems = {}, {}
    for name, given in corpus.clients.items():
        try:
            shards[name] = split_shard(name, given, settings.data)
        except InputError as error:
            problems[name] = str(error)
    passages = {name: by_passage(chain(*given.values())) for name, given in corpus.clients.items()}
    in_several_clients = _in_several(passages.values())
    weights = {
        name: 1 if settings.weighting == "equal" else _turns(shard.train) for name, shard in shards.items()
    }
    total_weight = sum(weights.values())
    split_passages = {
        name: [set(by_passage(getattr(shard, split))) for split in SPLITS] for name, shard in shards.items()
    }
    in_several_splits = _in_several(
        set().union(*split) for split in zip(*split_passages.values(), strict=True)
    )
    clients = {
        name: {
            **_sizes(passages[name]),
            **(_of_reading(passages[name]) if settings.task == "reading" else {}),
            **_note_counts(corpus.notes[name]),
            "passages_in_other_clients": len(in_several_clients & passages[name].keys()),
            "passages_in_other_splits": len(in_several_splits & passages[name].keys()),
            **_split_figures(shards.get(name)),
            "weight": weights[name] / total_weight if name in shards else None,
            "problem": problems.get(name),
        }
        for name in corpus.clients
    }
    files = {
        str(file.path): {
            "turns": _turns(file.dialogues),
            **_note_counts(file.notes),
            "notes": [
                {"outcome": note.outcome, "place": note.place, "cause": note.cause} for note in file.notes
            ],
        }
        for file in corpus.files
    }
    seconds = None if problems else estimate_seconds(settings, list(shards.values()))
    about = settings.model_dump(include={"task", "weighting"})
    return about | {"clients": clients, "files": files, "estimated_seconds": seconds}


def _sizes(passages: Mapping[int, list[Any]]) -> Figures:
    items = list(chain(*passages.values()))
    return {"passages": len(passages), "dialogues": len(items), "turns": _turns(items)}


def _of_reading(passages: Mapping[int, list[Any]]) -> Figures:
    turns = [turn for dialogue in chain(*passages.values()) for turn in dialogue.turns]
    answers = [turn.answer for turn in turns if turn.answer]
    kinds = Counter(answer.kind for answer in answers)
    return {
        **{kind: kinds[kind] for kind in get_args(Kind)},
        "words": {
            "passage": _lengths(same[0].passage for same in passages.values()),
            "question": _lengths(turn.question for turn in turns),
            "span": _lengths(answer.text for answer in answers if answer.kind == "span"),
        },
    }


def _split_figures(shard: Shard | None) -> Figures:
    splits = shard and {
        split: {"dialogues": len(dialogues), "turns": _turns(dialogues)}
        for split in SPLITS
        for dialogues in [getattr(shard, split)]
    }
    return {
        "splits": splits,
        "enough_to_calibrate": shard is not None and _turns(shard.val) >= TURNS_TO_CALIBRATE,
        "enough_to_compare": shard is not None and _turns(shard.test) >= TURNS_TO_COMPARE,
    }


def _note_counts(notes: Sequence[Note]) -> dict[str, int]:
    return {outcome: count(notes, outcome) for outcome in get_args(Outcome)}


def _lengths(texts: Iterable[str]) -> dict[str, int] | None:
    lengths = [len(text.split()) for text in texts]
    return {"median": median_low(lengths), "longest": max(lengths)} if lengths else None


def _turns(items: Iterable[Item]) -> int:
    return sum(item.size for item in items)


def _in_several(collections: Iterable[Iterable[int]]) -> set[int]:
    return {passage for passage, times in Counter(chain(*collections)).items() if times > 1}
