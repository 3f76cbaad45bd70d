"""How time and memory grow with clients, with rounds, with dialogues and with the size of a file."""

import contextlib
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import psutil
from torch.optim.optimizer import register_optimizer_step_post_hook

from clients.node import Node
from experiments.bench.corpus import repeated, write_coqa
from experiments.bench.measure import apart, timed
from experiments.engines.local import run_experiment
from experiments.tiny import build_backbone
from fedqa.config import DataSettings, Settings
from fedqa.data.dialogue import Dialogue
from fedqa.data.shards import load_shards
from fedqa.experiment import load_settings
from fedqa.payload import Payload
from strategies.loop import federate


def many_clients(work: Path, clients: int = 1000, rounds: int = 20) -> dict[str, float]:
    """A tiny backbone, a tenth of the clients a round, and three dialogues of two turns each."""
    return _federation(work, clients, {"client_share": 0.1, "rounds": rounds})


def many_rounds(work: Path, rounds: int = 200) -> dict[str, float]:
    """Three such clients, which all train. fp32 shows the memory without oneDNN's cache of kernels."""
    usual, plain = (
        _federation(work / precision, 3, {"rounds": rounds, "precision": precision})
        for precision in ("auto", "fp32")
    )
    first, halfway, last = "gigabytes_after_round_1", "gigabytes_halfway", "gigabytes_after_last_round"
    return usual | {
        "memory_ratio": usual[last] / usual[first],
        "memory_ratio_second_half": usual[last] / usual[halfway],
        "fp32_memory_ratio": plain[last] / plain[first],
        "fp32_memory_ratio_second_half": plain[last] / plain[halfway],
    }


def ten_times_the_dialogues(work: Path, dialogues: int = 54) -> dict[str, float]:
    """With a tiny backbone, which hides nothing that grows faster than the data."""
    sample = _dialogues(DataSettings())
    (small, small_cost), (large, large_cost) = (
        apart(_time_run, _tiny(work / str(size), sample, size, {"rounds": 2}), work / str(size) / "run")
        for size in (dialogues, 10 * dialogues)
    )
    return {
        "seconds": small,
        "tenfold_seconds": large,
        "time_ratio": large / small,
        "memory_ratio": large_cost.peak_gigabytes / small_cost.peak_gigabytes,
    }


def large_file(settings: Settings, work: Path, turns: int = 110_000) -> dict[str, float]:
    """From the start of the process to the end of the first training step, with the real backbone."""
    dialogues = _dialogues(settings.data.model_copy(update={"max_train": None}))
    size = round(turns / fmean(len(dialogue.turns) for dialogue in dialogues))
    file = write_coqa(work / "large.json", islice(repeated(dialogues), size))
    large = settings.model_copy(update={"data": DataSettings(paths=(str(file),))})
    cost = apart(_run_to_first_step, large, work / "run")[1]
    return {"turns": turns, "seconds": cost.seconds, "peak_gigabytes": cost.peak_gigabytes}


def _federation(work: Path, clients: int, changes: dict[str, Any]) -> dict[str, float]:
    short = [replace(dialogue, turns=dialogue.turns[:2]) for dialogue in _dialogues(DataSettings())]
    dealt = {"data.partition": "iid", "data.client_count": clients}
    return apart(_watch_rounds, _tiny(work, short, 3 * clients, dealt | changes), work / "run")[0]


def _dialogues(data: DataSettings) -> list[Dialogue]:
    return [dialogue for shard in load_shards(data) for dialogue in shard.train]


def _tiny(work: Path, dialogues: list[Dialogue], size: int, changes: dict[str, Any]) -> Settings:
    file = write_coqa(work / "data.json", islice(repeated(dialogues), size))
    own = {
        "backbone": build_backbone("roberta", work / "backbone"),
        "cache.folder": work / "cache",
        "threads": 1,
    }
    return load_settings(data=[file], changes=own | changes)


def _time_run(settings: Settings, folder: Path) -> float:
    """The rounds and the test, without the fixed cost of loading and plotting."""
    return run_experiment(settings, folder)["seconds"]


def _watch_rounds(settings: Settings, folder: Path) -> dict[str, float]:
    node, marks = Node(settings, folder), []

    def send(requests: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
        for name, request in requests:
            yield node.handle(name, request)
        if Payload.decode(request).fields["kind"] == "round":
            marks.append((time.perf_counter(), psutil.Process().memory_info().rss / 1e9))

    seconds = timed(lambda: federate(send, settings, folder))
    return {
        "seconds": seconds,
        "milliseconds_per_message": 1000 * (marks[-1][0] - marks[0][0]) / settings.rounds / len(node.shards),
        "gigabytes_after_round_1": marks[1][1],
        "gigabytes_halfway": marks[len(marks) // 2][1],
        "gigabytes_after_last_round": marks[-1][1],
    }


def _run_to_first_step(settings: Settings, folder: Path) -> None:
    def stop(*_: object) -> None:
        raise KeyboardInterrupt

    register_optimizer_step_post_hook(stop)
    with contextlib.suppress(KeyboardInterrupt):
        run_experiment(settings, folder)
