"""From the finished cells to what comparison.json holds."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from experiments.compare.desk import Desk
from experiments.compare.difference import Gap, Side, measure_gap
from experiments.compare.outcomes import Outcome, fingerprint, read_outcome, tests_of
from experiments.compare.schedule import Schedule
from experiments.compare.store import Store
from experiments.compare.variants import Variant, reference
from experiments.compare.verdict import judge
from fedqa.data.item import Item
from fedqa.methods import find_method
from fedqa.report.comparison import results
from fedqa.report.comparison.findings import floor_role
from fedqa.report.results import Summary
from fedqa.systems import SYSTEMS
from fedqa.systems.declaration import System


class Collector:
    def __init__(self, variants: list[Variant], schedule: Schedule, store: Store, desk: Desk) -> None:
        self._variants, self._schedule, self._store = variants, schedule, store
        self._lead = reference(variants)
        self._system = SYSTEMS[self._lead.settings.task]
        self._tests = {variant.name: _tests(variant, desk) for variant in variants}
        self._outcomes: dict[str, dict[str, Outcome]] = {}

    def unpaired(self) -> list[str]:
        """The variants that are tested on other turns than the reference."""
        prints = {name: fingerprint(tests) for name, tests in self._tests.items()}
        return [name for name in prints if prints[name] != prints[self._lead.name]]

    def comparison(self) -> results.Comparison:
        for variant in self._variants:
            runs = [[self._store.place(cell) for cell in folds] for folds in self._schedule.results(variant)]
            tests = self._tests[variant.name]
            self._outcomes[variant.name] = {
                name: read_outcome(self._system, name, tests[name], runs) for name in tests
            }
        unpaired = self.unpaired()
        rows = [self._row(variant, paired=variant.name not in unpaired) for variant in self._variants]
        verdicts = next(row.verdicts for row in rows if row.name == self._lead.name)
        return results.Comparison(
            format=1,
            task=self._system.name,
            reference=self._lead.name,
            verdicts=verdicts,
            folds=self._lead.folds,
            variants=rows,
        )

    def _row(self, variant: Variant, paired: bool) -> results.Variant:
        cells = [cell for folds in self._schedule.results(variant) for cell in folds]
        runs, pools = [self._store.summary(cell) for cell in cells], find_method(variant.settings).pools
        clients = {
            name: _scores(self._system, outcome) for name, outcome in self._outcomes[variant.name].items()
        }
        side = self._side(variant, list(clients))
        nothing = Side([np.zeros_like(scores[:1]) for scores in side.scores], trained=False)
        interval = self._gap(variant, nothing, list(clients)).difference().interval
        means = [client.model_dump(include=set(results.Scores.model_fields)) for client in clients.values()]
        macro: dict[str, Any] = {key: _mean(client[key] for client in means) for key in means[0]}
        return results.Variant(
            task=self._system.name,
            name=variant.name,
            changes={key: str(value) for key, value in variant.changes.items()},
            added=variant.added,
            **runs[0].model_dump(include={"method", "history", "backbone", "trainable_parameters"}),
            precisions=sorted({run.precision for run in runs}),
            seeds=list(variant.seeds),
            runs=[cell.path for cell in cells],
            **macro,
            score_interval=interval and (max(0, interval[0]), interval[1]),
            score_by_seed=side.by_seed.tolist(),
            worst_client=min(clients, key=lambda name: clients[name].score),
            clients=clients,
            tuning_budget=len(variant.trials) if variant.trials[0].choice else runs[0].rates_tried,
            tuning=self._tuning(variant),
            shared_parameters=None if pools else runs[0].shared_parameters,
            seconds=_mean(run.seconds for run in runs),
            bytes=None if pools else round(fmean(run.traffic for run in runs)),
            rounds=_mean_curve(runs, pools),
            paired=paired,
            reference_gain=None if variant is self._lead else self._lead_over(variant, paired),
            baselines={role: baseline.name for role, baseline in variant.baselines.items()},
            verdicts={name: self._verdict(variant, name) for name in clients if variant.federated},
        )

    def _verdict(self, variant: Variant, client: str) -> results.Verdict:
        outcome = self._outcomes[variant.name][client]
        sides = {role: self._side(baseline, [client]) for role, baseline in variant.baselines.items()}
        sides[floor_role(self._system)] = Side([outcome.floor[None]], trained=False)
        gaps = {role: self._gap(variant, side, [client]) for role, side in sides.items()}
        return judge(gaps, len(set(outcome.passages)), len(variant.seeds), self._system.unit)

    def _lead_over(self, variant: Variant, paired: bool) -> results.Difference:
        names = list(self._outcomes[variant.name])
        if paired:
            return self._gap(self._lead, self._side(variant, names), names).difference()
        ours, theirs = (self._side(one, list(self._outcomes[one.name])) for one in (self._lead, variant))
        difference = ours.by_seed.mean() - theirs.by_seed.mean()
        return results.Difference(difference=difference, interval=None, seeds_measured=False)

    def _side(self, variant: Variant, clients: Sequence[str]) -> Side:
        outcomes = self._outcomes[variant.name]
        scores = [outcomes[name].scores[self._system.key] for name in clients]
        return Side(scores, bool(find_method(variant.settings).trains))

    def _gap(self, variant: Variant, other: Side, clients: Sequence[str]) -> Gap:
        passages = [self._outcomes[variant.name][name].passages for name in clients]
        return measure_gap(self._side(variant, clients), other, passages)

    def _tuning(self, variant: Variant) -> list[results.Trial]:
        return [
            results.Trial(
                task=self._system.name,
                changes={key: str(value) for key, value in trial.choice.items()},
                fold=fold,
                validation_score=self._schedule.validation(variant, trial, fold),
                chosen=trial is self._schedule.chosen(variant, fold),
                run=variant.cell(trial, variant.seeds[0], fold).path,
            )
            for fold in variant.parts
            for trial in variant.trials
            if trial.choice
        ]


def _tests(variant: Variant, desk: Desk) -> dict[str, list[Item]]:
    cells = (variant.cell(variant.trials[0], variant.seeds[0], fold) for fold in variant.parts)
    return tests_of(desk.shards_of(cell.settings) for cell in cells)


def _scores(system: System, outcome: Outcome) -> results.ClientScores:
    answerable = outcome.scores[system.key][:, outcome.floor == 0]
    return results.ClientScores(
        task=system.name,
        **{key: scores.mean() for key, scores in outcome.scores.items()},
        answerable_score=answerable.mean() if answerable.size else None,
        answered=outcome.answered.mean(),
        floor_score=outcome.floor.mean(),
        test_passages=len(set(outcome.passages)),
        scored_turns=len(outcome.passages),
    )


def _mean_curve(runs: list[Summary], pools: bool) -> list[results.Point]:
    """Folds may have chosen different numbers of rounds; the curve ends with the shortest."""
    return [
        results.Point(
            round=points[0].round,
            score=fmean(point.score for point in points),
            bytes=None if pools else round(fmean(point.bytes for point in points)),
            models=None if pools else round(fmean(point.models for point in points)),
        )
        for points in zip(*(run.rounds for run in runs), strict=False)
    ]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
