"""The cost to each target and the transfer times. Both follow from the curves, so they need no training."""

import math
from collections.abc import Sequence

from fedqa.errors import InputError
from fedqa.report.comparison.results import Comparison, Cost, Point, Spent


def check_costs(targets: Sequence[float] | None, bandwidth: float | None) -> None:
    for target in targets or ():
        if not isinstance(target, int | float) or not 0 <= target <= 100:
            raise InputError(f"a target is a score from 0 to 100, not {target!r}")
    if bandwidth is not None and not (isinstance(bandwidth, int | float) and 0 < bandwidth < math.inf):
        raise InputError(f"the bandwidth must be above 0 Mbit/s, not {bandwidth!r}")


def with_costs(
    comparison: Comparison, targets: Sequence[float] | None, bandwidth: float | None
) -> Comparison:
    """What is None stays as the comparison has it."""
    priced = comparison.model_copy(deep=True)
    priced.targets = comparison.targets if targets is None else sorted(set(map(float, targets)))
    priced.bandwidth = float(bandwidth or comparison.bandwidth)
    for variant in priced.variants:
        variant.transfer_seconds = _transfer(variant.bytes, priced.bandwidth)
        variant.targets = [_cost(variant.rounds, target, priced.bandwidth) for target in priced.targets]
    return priced


def bytes_per_second(bandwidth: float) -> float:
    return bandwidth * 1e6 / 8


def _cost(curve: list[Point], target: float, bandwidth: float) -> Cost:
    reached = next((point for point in curve if point.score >= target), None)
    point = reached or curve[-1]
    spent = Spent(**point.model_dump(exclude={"score"}), transfer_seconds=_transfer(point.bytes, bandwidth))
    return Cost(target=target, reached=spent if reached else None, more_than=None if reached else spent)


def _transfer(size: int | None, bandwidth: float) -> float | None:
    return None if size is None else size / bytes_per_second(bandwidth)
