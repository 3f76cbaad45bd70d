"""The figures that each benchmark's script prints for a whole file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from fedqa.scores.overlap import NONE, Overlap
from fedqa.scores.turn import NO_ANSWER, Benchmark, agreement, answer_overlap, is_counted, scored_references

Figures = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """A gold turn and its answer, spelled as in the benchmark; None if the prediction is missing.

    `dialogue` is a place in the file. Acts are QuAC's yes/no and follow-up.
    """

    benchmark: Benchmark
    dialogue: int
    domain: str | None
    references: Sequence[str]
    answer: str | None
    gold_acts: tuple[str, str] | None = None
    acts: tuple[str, str] | None = None

    @cached_property
    def score(self) -> Overlap:
        return NONE if self.answer is None else answer_overlap(self.benchmark, self.references, self.answer)

    @cached_property
    def human(self) -> Overlap:
        return agreement(self.benchmark, self.references)

    @cached_property
    def counted(self) -> bool:
        """QuAC's script counts a missing prediction however little the references agree."""
        return self.answer is None or is_counted(self.benchmark, self.references)


def official_figures(cases: Sequence[Case]) -> Figures:
    """From 0 to 100; None for a figure that has no turn behind it. The first case names the benchmark."""
    benchmark = cases[0].benchmark
    counted = [case for case in cases if case.counted]
    domains = defaultdict(list)
    for case in counted:
        if case.domain:
            domains[case.domain].append(case)
    return {
        "benchmark": benchmark,
        **_group(counted),
        **(_quac_figures(cases) if benchmark == "quac" else {}),
        **(_squad_figures(cases) if benchmark == "squad" else {}),
        "domains": {domain: _group(domains[domain]) for domain in sorted(domains)},
    }


def _group(cases: Sequence[Case]) -> Figures:
    figures = {name: _percent(getattr(case.score, name) for case in cases) for name in Overlap._fields}
    # A lone reference agrees with itself, which says nothing about people; SQuAD's script has no human score.
    rated = any(len(case.references) > 1 and case.benchmark != "squad" for case in cases)
    agreed = [case.human for case in cases if rated and is_counted(case.benchmark, case.references)]
    return figures | {
        "turns": len(cases),
        "human_f1": _percent(human.f1 for human in agreed),
        "human_em": _percent(human.em for human in agreed),
    }


def _squad_figures(cases: Sequence[Case]) -> Figures:
    return {
        "answerable": _group([case for case in cases if any(case.references)]),
        "unanswerable": _group([case for case in cases if not any(case.references)]),
    }


def _quac_figures(cases: Sequence[Case]) -> Figures:
    counted = [case for case in cases if case.counted]
    below_human = [case.dialogue for case in counted if case.answer is None or case.score.f1 < case.human.f1]
    dialogues, failed = {case.dialogue for case in cases}, set(below_human)
    with_acts = counted if any(case.acts and case.gold_acts for case in cases) else []
    return {
        "unfiltered_f1": _percent(case.score.f1 for case in cases),
        "heq_q": 100 * (1 - len(below_human) / len(counted)) if counted else None,
        "heq_d": _percent(dialogue not in failed for dialogue in dialogues),
        "yes_no_accuracy": _percent(_act_is_right(case, 0) for case in with_acts),
        "followup_accuracy": _percent(_act_is_right(case, 1) for case in with_acts),
        "unanswerable_accuracy": _percent(
            case.score.f1
            for case in counted
            if NO_ANSWER["quac"] in scored_references("quac", case.references)
        ),
    }


def _act_is_right(case: Case, act: int) -> bool:
    return bool(case.acts and case.gold_acts and case.acts[act] == case.gold_acts[act])


def _percent(shares: Iterable[float]) -> float | None:
    shares = list(shares)
    return 100 * fmean(shares) if shares else None
