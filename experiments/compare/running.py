"""Runs a schedule's open cells: in this process, or several at once in processes of their own."""

import sys
import time
from contextlib import ExitStack, closing
from importlib import import_module

from experiments.compare.cells import Cell
from experiments.compare.desk import Desk
from experiments.compare.job import Job
from experiments.compare.schedule import Schedule
from experiments.compare.store import Store
from experiments.estimate import START_SECONDS, estimate_seconds
from fedqa.config import Settings
from fedqa.errors import RunError
from fedqa.model.hardware import usable_cores
from fedqa.report.formats import WHOLE, counted, duration, printable

POLL_SECONDS = 0.1


class Runner:
    def __init__(self, schedule: Schedule, store: Store, desk: Desk, engine: str, jobs: int) -> None:
        self._schedule, self._store, self._desk, self._engine = schedule, store, desk, engine
        self._open = list(schedule.open_cells(guess=True))
        self._jobs, self._started = min(jobs, len(self._open)), 0

    def run(self) -> None:
        """A cell that fails is noted in the schedule, and the others go on."""
        total = len(self._schedule.cells(guess=True))
        plan = f"{counted(total, 'run')}: {total - len(self._open)} finished, {len(self._open)} to do"
        seconds = self._estimate() if self._open else None
        say(f"{plan}, in about {duration(seconds)}" if seconds else plan)
        if self._jobs > 1 or self._engine != "local":
            self._desk.release_backbone()
        if self._jobs > 1:
            self._run_at_once()
        else:
            self._run_in_turn()

    def _estimate(self) -> float | None:
        seconds: dict[str, float] = {}
        kinds = [cell.settings.model_dump_json(exclude={"seed"}) for cell in self._open]
        for kind, cell in zip(kinds, self._open, strict=True):
            if kind not in seconds:
                if not (known := estimate_seconds(self._settings(cell), self._desk.shards_of(cell.settings))):
                    return None
                seconds[kind] = known
        total = sum(seconds[kind] for kind in kinds)
        if self._jobs == 1 and self._engine == "local":
            total -= START_SECONDS * (len(kinds) - 1)
        return max(total / self._jobs, *seconds.values())

    def _run_in_turn(self) -> None:
        engine = import_module(f"experiments.engines.{self._engine}")
        run = self._desk.run if self._engine == "local" else engine.run_experiment
        while cells := self._schedule.open_cells():
            cell = next(iter(cells))
            self._begin(cell, cells[cell])
            try:
                run(cell.settings, self._store.place(cell))
            except RunError as error:
                self._end(cell, str(error))
            else:
                self._end(cell, None)

    def _run_at_once(self) -> None:
        running: dict[Cell, Job] = {}
        with ExitStack() as stack:
            while cells := self._schedule.open_cells():
                for cell in [cell for cell in cells if cell not in running][: self._jobs - len(running)]:
                    label = self._begin(cell, cells[cell])
                    job = Job(self._settings(cell), self._store.place(cell), self._engine, label)
                    running[cell] = stack.enter_context(closing(job))
                while not (ended := [cell for cell, job in running.items() if job.has_ended()]):
                    time.sleep(POLL_SECONDS)
                for cell in ended:
                    with closing(running.pop(cell)) as job:
                        self._end(cell, job.failure)

    def _settings(self, cell: Cell) -> Settings:
        settings = cell.settings
        if self._jobs == 1 or settings.threads:
            return settings
        workers = self._jobs * (settings.ray.workers if self._engine == "ray" else 1)
        return settings.model_copy(update={"threads": max(1, usable_cores() // workers)})

    def _begin(self, cell: Cell, description: str) -> str:
        self._started += 1
        label = f"[{self._started}/{max(self._started, len(self._open))}]"
        say(f"{label} {description}: {cell.path}")
        if stale := self._schedule.states[cell].stale:
            say(f"{label} that folder held {stale}; it is now {self._store.set_aside(cell)}")
        return label

    def _end(self, cell: Cell, failure: str | None) -> None:
        # Another process reads the code and the data anew, and may have found them changed.
        if not failure and self._jobs > 1 and (stale := self._store.state(cell).stale):
            failure = f"its folder holds {stale} than when the comparison began"
        if failure:
            self._schedule.failures[cell] = failure
            say(f"{cell.path} failed: {failure}")
        else:
            self._schedule.finished.add(cell)


def say(line: str) -> None:
    print(printable(line, WHOLE), file=sys.stderr, flush=True)
