"""Who is absent: by simulation, for a study, or by a failure, as far as the quorum allows."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from fedqa.config import Settings
from fedqa.errors import RunError
from fedqa.seeds import derive_seed
from strategies.link import Exchange, Failure

DROPPED_OUT = "dropped out (simulated)"
STRAGGLED = "answered too late (simulated)"


def simulated_absences(settings: Settings, names: list[str], number: int) -> dict[str, str]:
    """Their causes, by client. One client always stays, so that the round has a score."""
    offline = settings.simulate.dropouts
    absent = offline + (1 - offline) * settings.simulate.stragglers
    draws = np.random.default_rng(derive_seed(settings.seed, "absence", number)).random(len(names))
    if draws.max() < absent:
        draws[draws.argmax()] = 1
    return {
        name: DROPPED_OUT if draw < offline else STRAGGLED
        for name, draw in zip(names, draws, strict=True)
        if draw < absent
    }


def within_quorum(
    outcomes: Iterable[Exchange | Failure], asked: int, quorum: float, say: Callable[[str], None]
) -> Iterator[Exchange | Failure]:
    """Passes the outcomes on, and stops the run at the first failure that is one too many."""
    spare = asked - max(1, math.ceil(round(quorum * asked, 9)))
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            if (spare := spare - 1) < 0:
                raise RunError(f"{outcome}; the run stops, and the same command continues it")
            say(f"{outcome}; going on without it")
        yield outcome
