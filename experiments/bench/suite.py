"""The parts of `fedqa bench`. Every ratio says how many times as fast FedQA is."""

import contextlib
import sys
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from experiments.bench import scale
from experiments.bench.answering import compare_answering
from experiments.bench.measure import Cost, apart, command
from experiments.bench.passes import Passes, our_passes, stock_passes
from experiments.bench.selection import selection_costs
from experiments.engines.ray import refuse_bad_input, write_experiment
from experiments.launch import launch
from experiments.reading_only import require_reading
from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.files import read_json
from fedqa.model.hardware import choose_device, choose_precision, is_fast, worker_threads
from fedqa.systems import SCRATCH

Figures = dict[str, Any]


def benchmark(settings: Settings, parts: Sequence[str]) -> Figures:
    require_reading(settings.task, "`fedqa bench`", "`fedqa compare` gives each run's time and traffic")
    if settings.backbone in SCRATCH:
        raise InputError(
            f"`fedqa bench` times against stock transformers, which has no backbone={settings.backbone}; "
            "`fedqa compare` gives each run's time and traffic"
        )
    with tempfile.TemporaryDirectory() as work:
        refuse_bad_input(settings, Path(work) / "run")
        suite = Suite(settings, Path(work))
        return {part: getattr(suite, part)() for part in ("machine", *parts)}


class Suite:
    def __init__(self, settings: Settings, work: Path) -> None:
        self.settings, self.work, self.device = settings, work, choose_device(settings.device)

    def machine(self) -> Figures:
        on_gpu = self.device.type == "cuda"
        return {
            "processor": torch.cuda.get_device_name()
            if on_gpu
            else torch.cpu.get_capabilities().get("cpu_name"),
            "threads": worker_threads(self.settings),
            "precision": choose_precision(self.settings, self.device),
        }

    def job(self) -> Figures:
        """The whole command from a cold cache, against the stock loop's passes for the same job."""
        figures = self._against_stock(self._run) | {"stock_peak_gigabytes": self._stock[1].peak_gigabytes}
        if is_fast("bf16", self.device):
            seconds = self._stock_in_bf16.job(self.settings)
            figures |= {"stock_bf16_seconds": seconds, "ratio_to_stock_bf16": seconds / self._run.seconds}
        return figures | {"macro_f1": read_json(self._finished_folder() / "summary.json")["macro_f1"]}

    def passes(self) -> Figures:
        ours, stock = apart(our_passes, self._cold("passes"))[0], self._stock[0]
        figures = {
            "stock_training_seconds": stock.train,
            "training_ratio_cold": stock.train / ours["train_cold"],
            "training_ratio_cached": stock.train / ours["train_cached"],
            "stock_evaluation_seconds": stock.test,
            "evaluation_ratio": stock.test / ours["test"],
        }
        if is_fast("bf16", self.device):
            figures["evaluation_ratio_to_stock_bf16"] = self._stock_in_bf16.test / ours["test"]
        share = ours["rate"] / ours["peak_rate"]
        return figures | {"product_rate_gigaops": ours["peak_rate"] / 1e9, "share_of_product_rate": share}

    def startup(self) -> Figures:
        return {"help_seconds": min(command("--help").seconds for _ in range(3))}

    def answering(self) -> Figures:
        return compare_answering(self.settings, self._finished_folder(), self.work)

    def selection(self) -> Figures:
        return apart(selection_costs, self.settings)[0]

    def python(self) -> Figures:
        return self._against_stock(
            apart(_run_from_python, self._cold("python"), self.work / "python" / "run")[1]
        )

    def ray(self) -> Figures:
        return self._against_stock(self._command("ray"))

    def flower(self) -> Figures:
        from experiments.bench.flower import compare_flower_apps

        return compare_flower_apps(self.settings)

    def clients(self) -> Figures:
        return scale.many_clients(self.work / "clients")

    def rounds(self) -> Figures:
        return scale.many_rounds(self.work / "rounds")

    def growth(self) -> Figures:
        return scale.ten_times_the_dialogues(self.work / "growth")

    def large(self) -> Figures:
        return scale.large_file(self._cold("large"), self.work / "large")

    @cached_property
    def _run(self) -> Cost:
        return self._command("local")

    @cached_property
    def _stock(self) -> tuple[Passes, Cost]:
        return apart(stock_passes, self.settings, False)

    @cached_property
    def _stock_in_bf16(self) -> Passes:
        return apart(stock_passes, self.settings, True)[0]

    def _finished_folder(self) -> Path:
        _ = self._run  # runs the job, unless an earlier part has
        return self.work / "local" / "run"

    def _command(self, engine: str) -> Cost:
        folder = self.work / engine
        folder.mkdir()
        experiment = write_experiment(folder, self._cold(engine))
        return command("run", experiment, "--out", folder / "run", "--engine", engine)

    def _against_stock(self, cost: Cost) -> Figures:
        stock = self._stock[0].job(self.settings)
        figures = {"seconds": cost.seconds, "stock_seconds": stock, "ratio": stock / cost.seconds}
        return figures | {"peak_gigabytes": cost.peak_gigabytes}

    def _cold(self, name: str) -> Settings:
        cache = self.settings.cache.model_copy(update={"folder": str(self.work / name / "cache")})
        return self.settings.model_copy(update={"cache": cache})


def _run_from_python(settings: Settings, folder: Path) -> None:
    with contextlib.redirect_stdout(sys.stderr):  # standard output is for the figures
        launch(settings, folder, "local")
