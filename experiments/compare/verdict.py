"""Whether a client should federate, and if the data cannot tell, how much of it would."""

from collections.abc import Mapping
from math import ceil, hypot, inf, sqrt

from experiments.compare.difference import Gap, reach
from fedqa.report.comparison.results import LEAST_GAIN, Needs, Verdict
from fedqa.report.findings import FEW


def judge(gaps: Mapping[str, Gap], passages: int, seeds: int, unit: str = "passage") -> Verdict:
    """`gaps` has one client's gain over each baseline, and `unit` says what `passages` counts."""
    outcomes = {role: _beats(gap, FEW[unit]) for role, gap in gaps.items()}
    against = {role: gap.difference() for role, gap in gaps.items()}
    if failed := [role for role, outcome in outcomes.items() if outcome is False]:
        return Verdict(verdict="do not", because=failed, against=against)
    if not (undecided := [role for role, outcome in outcomes.items() if outcome is None]):
        return Verdict(verdict="federate", because=[], against=against)
    needs = _needs([gaps[role] for role in undecided], passages, seeds, FEW[unit])
    return Verdict(verdict="too little data", because=undecided, against=against, needs=needs)


def _beats(gap: Gap, few: int) -> bool | None:
    if not _shows_noise(gap, few) or not (interval := gap.difference().interval):
        return None
    return True if interval[0] > 0 else False if interval[1] < LEAST_GAIN else None


def _shows_noise(gap: Gap, few: int) -> bool:
    """A few passages can gain exactly alike by chance, and then say nothing about the noise."""
    return any(noise.variance or noise.samples >= few for noise in gap.passages or ())


def _needs(gaps: list[Gap], passages: int, seeds: int, few: int) -> Needs:
    """One baseline that holds its own is enough to say no, whereas a yes must beat them all."""
    needs = [_to_decide(gap, passages, seeds, few) for gap in gaps]
    if against := [need for need, gap in zip(needs, gaps, strict=True) if gap.mean < LEAST_GAIN / 2]:
        return min(against, key=lambda need: need.passages)
    return Needs(passages=max(need.passages for need in needs), seeds=max(need.seeds for need in needs))


def _to_decide(gap: Gap, passages: int, seeds: int, few: int) -> Needs:
    """The sample at which the interval would clear 0 or stay under the least gain, if all else stayed."""
    if not gap.passages or not _shows_noise(gap, few):
        return Needs(passages=few, seeds=seeds)
    room = max(gap.mean, LEAST_GAIN - gap.mean)

    def seed_reach(all_passages: float, more_seeds: int) -> float:
        faded = 1 - passages / all_passages
        left = [noise._replace(variance=noise.variance * (1 - faded * noise.fading)) for noise in gap.seeds]
        return reach(left, more_seeds)

    more_passages = more_seeds = 0
    # Seed noise that no number of passages removes is first brought down to its half of the room.
    while seed_reach(inf, more_seeds) > room / sqrt(2):
        more_seeds += ceil((seeds + more_seeds) / 10)
    while hypot(reach(gap.passages, more_passages), seed_reach(passages + more_passages, more_seeds)) >= room:
        more_passages += ceil((passages + more_passages) / 20)
    return Needs(passages=passages + more_passages, seeds=seeds + more_seeds)
