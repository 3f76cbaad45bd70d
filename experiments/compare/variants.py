"""From a request to its variants, with the baselines that their verdicts need."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

from experiments.compare.cells import Cell, stem
from experiments.compare.request import Changes, Request, grid
from experiments.presets import resolve_settings
from fedqa.config import FEDERATING_ONLY, Settings
from fedqa.experiment import flatten, load_settings
from fedqa.methods import find_method

BASELINES = {"alone": "local", "untrained": "zero-shot"}
TRAINING_ONLY = {
    "rounds",
    "seed",
    "train",
    "hyper",
    "patch",
    "selection.step2_round",
    "selection.train_history",
}


@dataclass(frozen=True)
class Trial:
    """One choice of the tuned settings."""

    choice: Changes
    settings: Settings
    stem: str


@dataclass
class Variant:
    changes: Changes
    """What sets it apart from the others."""
    trials: list[Trial]
    """Just one, unless it is tuned."""
    seed_count: int
    folds: int | None
    targets: list[float]
    """The setting `target`, which the report applies and the cells never see."""
    added: bool = False
    """Whether it is there only as a baseline."""
    baselines: dict[str, "Variant"] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self.trials[0].settings

    @cached_property
    def name(self) -> str:
        changes = (f"{key}={value}" for key, value in self.changes.items() if key != "method")
        return ", ".join([self.settings.method, *changes])

    @property
    def federated(self) -> bool:
        return _federates(self.settings)

    @property
    def seeds(self) -> range:
        count = self.seed_count if find_method(self.settings).trains else 1
        return range(self.settings.seed, self.settings.seed + count)

    @property
    def parts(self) -> list[int | None]:
        """Its folds; None stands for the single split of a comparison without them."""
        return list(range(self.folds)) if self.folds else [None]

    def cell(self, trial: Trial, seed: int, fold: int | None) -> Cell:
        return Cell.of(trial.settings, trial.stem, seed, fold)


def list_variants(request: Request, has_head: Callable[[Settings], bool]) -> list[Variant]:
    """Those asked for, in order, then the missing baselines. Variants that would run alike are one."""
    variants: dict[tuple[object, ...], Variant] = {}

    def include(changes: Changes, seeds: int, added: bool) -> Variant:
        new = _variant(request, changes, seeds, added)
        known = variants.setdefault((new.settings.seed, *(trial.stem for trial in new.trials)), new)
        if known.added == added:
            known.seed_count = max(known.seed_count, seeds)
        return known

    for changes, seeds in request.variants():
        include(changes, seeds, added=False)
    for variant in [variant for variant in variants.values() if variant.federated]:
        for role, method in BASELINES.items():
            if role == "alone" or has_head(variant.settings):
                changes = variant.changes | {"method": method}
                variant.baselines[role] = include(changes, variant.seed_count, added=True)
    return list(variants.values())


def reference(variants: list[Variant]) -> Variant:
    """The variant that the report is about."""
    return next((variant for variant in variants if variant.federated), variants[0])


def _variant(request: Request, changes: Changes, seeds: int, added: bool) -> Variant:
    shared = {"test_untrained": False} | request.changes
    shared |= {"data.folds": request.folds} if request.folds else {}
    # A variant that names a tuned setting keeps its own value.
    choices = grid({key: values for key, values in request.tune.items() if key not in changes})
    trials: dict[str, Trial] = {}
    for choice in choices:
        asked = resolve_settings(request.experiment, request.data, shared | changes | choice)
        idle = _idle_keys(asked)
        settings = load_settings(changes=_without(flatten(asked.model_dump(exclude_unset=True)), idle))
        name = stem(settings, own_keys=_without(changes | choice, idle))
        trials.setdefault(name, Trial(_without(choice, idle), settings, name))
    targets = [] if asked.target is None else [asked.target]
    return Variant(_without(changes, idle), list(trials.values()), seeds, request.folds, targets, added)


def _federates(settings: Settings) -> bool:
    method = find_method(settings)
    return bool(method.trains and method.shares and not method.pools)


def _idle_keys(settings: Settings) -> set[str]:
    """What cannot change this method's results, and so must not multiply its runs."""
    idle = {"target"} if _federates(settings) else {"target", *FEDERATING_ONLY}
    method = find_method(settings)
    idle |= {f"options.{key}" for key in settings.options} - method.defaults.keys()
    return idle if method.trains else idle | TRAINING_ONLY


def _without(changes: Changes, keys: Collection[str]) -> Changes:
    return {key: value for key, value in changes.items() if key not in keys and key.split(".")[0] not in keys}
