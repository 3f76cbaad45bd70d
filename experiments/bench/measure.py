"""Clocks and memory gauges. Each side of a comparison runs in a fresh process of its own."""

import contextlib
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import psutil
import torch

from fedqa.errors import RunError

Result = TypeVar("Result")
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gigabytes: float


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - began


def apart(function: Callable[..., Result], *arguments: Any) -> tuple[Result, Cost]:
    """Calls `function` in a new Python process; the cost includes that process's start."""
    began, peak = time.perf_counter(), 0
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        future = pool.submit(function, *arguments)
        while not future.done():
            peak = max(peak, _memory_of_children())
            with contextlib.suppress(TimeoutError):
                future.exception(POLL_SECONDS)
        return future.result(), Cost(time.perf_counter() - began, peak / 1e9)


def command(*arguments: object) -> Cost:
    """Runs `fedqa ARGUMENTS`."""
    began, peak = time.perf_counter(), 0
    line = [sys.executable, "-P", "-m", "experiments.cli", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _memory_of_children())
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
    if process.returncode:
        raise RunError(f"`fedqa {arguments[0]}` failed, so there is nothing to measure")
    return Cost(time.perf_counter() - began, peak / 1e9)


def _memory_of_children() -> int:
    sizes = [0]
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            sizes.append(child.memory_info().rss)
    return sum(sizes)
