"""Starting a run, from the command line or from Python."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from experiments.presets import resolve_settings
from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.experiment import as_paths, default_folder
from fedqa.report.terminal import print_summary

ENGINES = ("local", "ray")


def run(
    experiment: str | Path | None = None,
    *,
    data: str | Path | Sequence[str | Path] = (),
    out: str | Path | None = None,
    engine: str = "local",
    set: Mapping[str, Any] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Does what `fedqa run` does, and returns the run's summary.

    Top-level settings are keywords (`rounds=2`), and `set` takes any (`{"data.max_train": 8}`).
    Raises `InputError` for bad data or settings, and `RunError` if the run fails.
    """
    resolved = resolve_settings(experiment, as_paths(data), {**(set or {}), **settings})
    return launch(resolved, Path(out) if out else None, engine)


def launch(settings: Settings, out: Path | None, engine: str) -> dict[str, Any]:
    check_engine(engine)
    folder = (out or default_folder(settings)).expanduser().resolve()
    summary = import_module(f"experiments.engines.{engine}").run_experiment(settings, folder)
    print_summary(summary, folder)
    return summary


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        raise InputError(f"unknown engine '{engine}'; there are {' and '.join(ENGINES)}")
