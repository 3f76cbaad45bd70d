"""Starting a comparison, from the command line or from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from experiments.compare.collect import Collector
from experiments.compare.desk import Desk
from experiments.compare.request import Choices, Request, whole_number
from experiments.compare.running import Runner, say
from experiments.compare.schedule import Schedule
from experiments.compare.store import Store
from experiments.compare.variants import Variant, list_variants, reference
from experiments.launch import check_engine
from fedqa.errors import RunError
from fedqa.experiment import as_paths, flatten
from fedqa.report.comparison.costs import check_costs, with_costs
from fedqa.report.comparison.report import write_comparison
from fedqa.report.comparison.results import Comparison
from fedqa.report.comparison.terminal import print_comparison
from fedqa.report.formats import counted
from strategies.lock import locked


def compare(
    experiment: str | Path | None = None,
    *,
    data: str | Path | Sequence[str | Path] = (),
    out: str | Path | None = None,
    engine: str = "local",
    set: Mapping[str, Any] | None = None,
    vary: Choices | None = None,
    also: Sequence[Mapping[str, Any]] = (),
    tune: Choices | None = None,
    seeds: int = 1,
    folds: int | None = None,
    target: float | Sequence[float] | None = None,
    bandwidth: float | None = None,
    jobs: int = 1,
    **settings: Any,
) -> dict[str, Any]:
    """Does what `fedqa compare` does, and returns what comparison.json holds.

    `vary` and `tune` give settings' values (`{"method": ["hyper", "local"]}`), and `also` single variants
    (`[{"method": "fedlora", "seeds": 1}]`). The other settings are given as to `fedqa.run`.
    """
    changes, singles = flatten({**(set or {}), **settings}), [flatten(single) for single in also]
    request = Request(
        experiment, as_paths(data), changes, flatten(vary or {}), singles, flatten(tune or {}), seeds, folds
    )
    targets = [target] if isinstance(target, int | float) else target
    comparison, folder = conduct(request, Path(out) if out else None, engine, jobs, targets, bandwidth)
    print_comparison(comparison, folder)
    return comparison.model_dump(mode="json")


def conduct(
    request: Request,
    out: Path | None,
    engine: str,
    jobs: int,
    targets: Sequence[float] | None,
    bandwidth: float | None,
) -> tuple[Comparison, Path]:
    check_engine(engine)
    check_costs(targets, bandwidth)
    jobs, desk = whole_number("--jobs", jobs), Desk()
    store = Store((out or request.default_folder()).expanduser().resolve(), desk)
    variants = list_variants(request, store.has_head)
    schedule = Schedule(variants, store)
    collector = Collector(variants, schedule, store, desk)
    for name in collector.unpaired():
        say(f"{name} is tested on other turns than {reference(variants).name}, so the two cannot be paired")
    with locked(store.folder):
        Runner(schedule, store, desk, engine, jobs).run()
        _refuse_gaps(variants, schedule)
        comparison = with_costs(collector.comparison(), targets or reference(variants).targets, bandwidth)
        write_comparison(comparison, store.folder)
    if others := {path.name for path in store.folder.glob("runs/*")} - {
        cell.name for cell in schedule.states
    }:
        say(f"kept, but not compared: {counted(len(others), 'other run')} in {store.folder / 'runs'}")
    return comparison, store.folder


def _refuse_gaps(variants: list[Variant], schedule: Schedule) -> None:
    """A trial that fails only loses to the others. Leaving out a failed seed would flatter a variant."""
    for variant in variants:
        for cell in (cell for folds in schedule.results(variant) for cell in folds):
            if cell in schedule.failures:
                raise RunError(
                    f"{variant.name} failed in {cell.path}: {schedule.failures[cell]}. The finished runs are "
                    "kept: repeat the command, or leave that variant out"
                )
