"""A run's progress on standard error, with the time that remains."""

import sys
import time
from typing import TextIO

from tqdm import tqdm

TRAINING_COST = 1.0
TESTING_COST = 2.5
"""Of one turn, in validation turns. The test covers the untrained model too."""


def visit_work(turns: dict[str, int], trains: bool) -> float:
    return turns["val"] + trains * TRAINING_COST * turns["train"]


def finish_work(turns: dict[str, int]) -> float:
    return turns["val"] + TESTING_COST * turns["test"]


class Progress:
    """A bar on a terminal; in a log, only the lines."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stderr
        self._total, self._done, self._began = 1.0, 0.0, time.monotonic()
        self._bar = tqdm(
            total=1,
            bar_format="{l_bar}{bar}| {elapsed}{postfix}",
            leave=False,
            disable=None,
            file=self._stream,
        )

    def expect(self, total_work: float) -> None:
        self._total = total_work

    def advance(self, work: float) -> None:
        self._done = min(self._total, self._done + work)
        self._bar.set_postfix_str(self._remaining(), refresh=False)
        self._bar.update(self._done / self._total - self._bar.n)

    def say(self, line: str) -> None:
        tqdm.write(f"{line}; {self._remaining()}" if self._done else line, file=self._stream)

    def close(self) -> None:
        self._bar.close()

    def _remaining(self) -> str:
        seconds = (time.monotonic() - self._began) * (self._total / self._done - 1)
        return f"about {tqdm.format_interval(seconds)} left"
