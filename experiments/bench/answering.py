"""An exported model's speed: `fedqa predict` over a file, and one `ask`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from experiments.bench.corpus import write_coqa
from experiments.bench.measure import apart, command, timed
from experiments.bench.stock import Stock
from experiments.export import export
from fedqa.config import Settings
from fedqa.data.dialogue import Dialogue
from fedqa.data.read import read_dialogues
from fedqa.data.shards import load_shards
from fedqa.model.hardware import choose_device, is_fast, use_threads
from fedqa.reader import Reader

MOST_TURNS, ASKED_TURNS = 250, 16


def compare_answering(settings: Settings, run: Path, work: Path) -> dict[str, float]:
    """Both sides of `predict` are whole processes, from their start to the last answer."""
    shards, turns = load_shards(settings.data), 0
    dialogues: list[Dialogue] = []
    for same_place in zip(*(shard.test for shard in shards), strict=False):
        if turns < MOST_TURNS:
            dialogues += same_place
            turns += sum(len(dialogue.turns) for dialogue in same_place)
    file, model = write_coqa(work / "questions.json", dialogues), export(run, shards[0].name, work / "model")
    settings = settings.model_copy(update={"threads": None})  # as `fedqa predict` has them
    ours = command("predict", model, file, "--device", settings.device).seconds
    stock = apart(_stock_predict, settings, file, False)[1].seconds
    figures = {
        "turns": turns,
        "predict_seconds": ours,
        "stock_predict_seconds": stock,
        "predict_ratio": stock / ours,
    }
    if is_fast("bf16", choose_device(settings.device)):
        figures["predict_ratio_to_stock_bf16"] = apart(_stock_predict, settings, file, True)[1].seconds / ours
    ask, forward = apart(_ask_and_forward, settings, model, file)[0]
    return figures | {"ask_seconds": ask, "stock_forward_seconds": forward, "ask_ratio": forward / ask}


def _served(settings: Settings, autocast: bool) -> Stock:
    use_threads(settings)
    stock = Stock(settings, autocast)
    stock.merge()
    return stock


def _stock_predict(settings: Settings, file: Path, autocast: bool) -> None:
    stock = _served(settings, autocast)
    stock.evaluate(stock.features(read_dialogues(file).dialogues))


def _ask_and_forward(settings: Settings, model: Path, file: Path) -> tuple[float, float]:
    """Medians over first questions, so that each `ask` tokenises its passage too."""
    stock, reader, pairs = _served(settings, False), Reader.load(model, settings.device), []
    for dialogue in read_dialogues(file).dialogues[:ASKED_TURNS]:
        features = stock.features([replace(dialogue, turns=dialogue.turns[:1])])
        ask = partial(reader.conversation(dialogue.passage).ask, dialogue.turns[0].question)
        pairs.append((timed(ask), timed(partial(stock.evaluate, features))))
    return median(ours for ours, _ in pairs), median(theirs for _, theirs in pairs)
