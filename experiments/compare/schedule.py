"""Which cells are still to run, and in what order. A tuned variant's later seeds wait for its trials."""

from collections.abc import Iterator

from experiments.compare.cells import Cell
from experiments.compare.store import Store
from experiments.compare.variants import Trial, Variant, reference


class Schedule:
    def __init__(self, variants: list[Variant], store: Store) -> None:
        self._store, lead = store, reference(variants)
        first = [lead, *lead.baselines.values()]
        self._groups = first, [variant for variant in variants if not any(variant is one for one in first)]
        # Every cell that may be needed is checked now, so that none is refused after hours of training.
        self.states = {
            cell: store.state(cell)
            for variant in variants
            for trial in variant.trials
            for fold in variant.parts
            for cell in (variant.cell(trial, seed, fold) for seed in variant.seeds)
        }
        self.finished = {cell for cell, state in self.states.items() if state.finished}
        self.failures: dict[Cell, str] = {}

    def cells(self, guess: bool = False) -> dict[Cell, str]:
        """With their descriptions, the verdict's first. With `guess`, also stand-ins for those that wait."""
        cells: dict[Cell, str] = {}
        for group in self._groups:
            for place in range(max((len(variant.seeds) for variant in group), default=0)):
                for variant in (variant for variant in group if place < len(variant.seeds)):
                    cells = cells | dict(self._of_seed(variant, variant.seeds[place], guess))
        return cells

    def open_cells(self, guess: bool = False) -> dict[Cell, str]:
        return {cell: text for cell, text in self.cells(guess).items() if not self._is_over(cell)}

    def validation(self, variant: Variant, trial: Trial, fold: int | None) -> float | None:
        """Of the first seed's best round; None if that run failed."""
        cell = variant.cell(trial, variant.seeds[0], fold)
        if cell not in self.finished:
            return None
        summary = self._store.summary(cell)
        return summary.rounds[summary.best_round].score

    def chosen(self, variant: Variant, fold: int | None) -> Trial | None:
        """Each fold chooses for itself, since its test passages are among the others' validation."""
        if len(variant.trials) == 1:
            return variant.trials[0]
        if not all(self._is_over(variant.cell(trial, variant.seeds[0], fold)) for trial in variant.trials):
            return None
        scores = {place: self.validation(variant, trial, fold) for place, trial in enumerate(variant.trials)}
        known = {place: score for place, score in scores.items() if score is not None}
        return variant.trials[max(known, key=known.__getitem__)] if known else None

    def results(self, variant: Variant) -> list[list[Cell]]:
        """The cells that count, by seed and fold."""
        trials = {fold: self.chosen(variant, fold) or variant.trials[0] for fold in variant.parts}
        return [[variant.cell(trial, seed, fold) for fold, trial in trials.items()] for seed in variant.seeds]

    def _of_seed(self, variant: Variant, seed: int, guess: bool) -> Iterator[tuple[Cell, str]]:
        for fold in variant.parts:
            trials = variant.trials
            if seed != variant.seeds[0]:
                chosen = self.chosen(variant, fold)
                trials = [chosen] if chosen else trials[: int(guess)]
            for trial in trials:
                words = [variant.name, *(f"{key}={value}" for key, value in trial.choice.items())]
                words += [f"seed {seed}", *[f"fold {fold}"] * (fold is not None)]
                yield variant.cell(trial, seed, fold), ", ".join(words)

    def _is_over(self, cell: Cell) -> bool:
        return cell in self.finished or cell in self.failures
