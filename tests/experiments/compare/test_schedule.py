from types import SimpleNamespace

from experiments.compare.request import Request
from experiments.compare.schedule import Schedule
from experiments.compare.store import State
from experiments.compare.variants import list_variants


class EmptyStore:
    """Two epochs are best on the validation of fold 0, one on that of fold 1, and three on the test."""

    def state(self, cell):
        return State()

    def summary(self, cell):
        epochs = cell.settings.train.epochs
        score = 50 + (epochs == 2 - cell.settings.data.fold)
        return SimpleNamespace(best_round=0, rounds=[SimpleNamespace(score=score)], macro_f1=epochs)


def schedule_of(**request):
    variants = list_variants(Request(**request), lambda _: True)
    return variants[0], Schedule(variants, EmptyStore())


def test_the_cells_of_the_verdict_come_first():
    _, schedule = schedule_of(vary={"weighting": ["turns", "equal"]}, seeds=2)
    assert list(schedule.cells().values()) == [
        "hyper, weighting=turns, seed 0",
        "local, seed 0",
        "zero-shot, seed 0",
        "hyper, weighting=turns, seed 1",
        "local, seed 1",
        "hyper, weighting=equal, seed 0",
        "hyper, weighting=equal, seed 1",
    ]


def test_later_seeds_wait_for_each_folds_own_choice_on_validation():
    hyper, schedule = schedule_of(tune={"train.epochs": [1, 2, 3]}, seeds=2, folds=2)
    trials = schedule.open_cells()
    assert {cell.settings.seed for cell in trials} == {0}
    assert len(schedule.open_cells(guess=True)) == len(trials) + 4
    schedule.finished |= set(trials)
    assert [[cell.settings.train.epochs for cell in folds] for folds in schedule.results(hyper)] == [
        [2, 1]
    ] * 2
    assert set(schedule.results(hyper)[1]) < set(schedule.open_cells())


def test_a_trial_that_fails_loses():
    hyper, schedule = schedule_of(tune={"train.epochs": [2, 3]})
    best, *others = schedule.open_cells()
    schedule.failures[best], schedule.finished = "diverged", set(others)
    assert schedule.chosen(hyper, None).choice == {"train.epochs": 3}
