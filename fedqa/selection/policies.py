"""The history policies by name: ours, those of AS-ConvQA (Jeong et al. 2023), and those in `plugins`."""

from typing import ClassVar

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.plugins import find_named

THRESHOLD_OFFSETS = (-0.25, -0.125, 0.0, 0.125, 0.25)
"""The thresholds that are tried, around the median trust on validation."""


class Policy:
    name: ClassVar[str]
    selects: ClassVar[bool] = False
    """Whether evaluation keeps an answer by a fitted threshold on its trust. Otherwise that must reach 1."""
    attends: ClassVar[bool] = False
    """Whether the model reads each earlier answer in a pass of its own, and learns to weigh the passes."""
    spreads: ClassVar[bool] = False
    """Whether its answers are marked in the passage with all the chances that the model gave its tokens."""
    hears: ClassVar[bool] = True
    """Whether it ever trusts a predicted answer. Otherwise step 2 needs no pass to predict them."""
    uses_gold: ClassVar[bool] = False

    def trust(self, confidence: float, uncertainty: float) -> float:
        """λ: a predicted answer's chance to be in the history in step 2."""
        return 1

    def gold_chance(self, progress: float) -> float:
        """That step 2 hears the gold answer in its place. `progress` rises from 0 to 1 over the step."""
        return 0

    def keeps(self, confidence: float, uncertainty: float, threshold: float) -> bool:
        return self.trust(confidence, uncertainty) >= (threshold if self.selects else 1)


class Soft(Policy):
    """Not in the paper. A doubtful answer is not dropped: its mark is spread thin."""

    name = "soft"
    spreads = True


class KeepAll(Policy):
    name = "all"


class KeepNone(Policy):
    name = "none"
    hears = False

    def trust(self, confidence: float, uncertainty: float) -> float:
        return 0


class Gold(KeepNone):
    name = "gold"
    uses_gold = True


class Coqam(Policy):
    name = "coqam"

    def gold_chance(self, progress: float) -> float:
        return 0.5


class RobustP(Policy):
    name = "robust-p"

    def gold_chance(self, progress: float) -> float:
        return 1 - progress


class Attentive(Policy):
    name = "attentive"
    attends = True


class Confidence(Policy):
    name = "confidence"
    selects = True

    def trust(self, confidence: float, uncertainty: float) -> float:
        return confidence


class Uncertainty(Policy):
    name = "uncertainty"
    selects = True

    def trust(self, confidence: float, uncertainty: float) -> float:
        return 1 - uncertainty


class Combined(Policy):
    name = "combined"
    selects = True

    def trust(self, confidence: float, uncertainty: float) -> float:
        return (confidence + 1 - uncertainty) / 2


POLICIES: dict[str, type[Policy]] = {
    policy.name: policy
    for policy in (
        Soft,
        Combined,
        Confidence,
        Uncertainty,
        KeepAll,
        KeepNone,
        Gold,
        Coqam,
        RobustP,
        Attentive,
    )
}


def answering_policy(settings: Settings) -> Policy:
    return find_named("history", settings.history, settings.plugins, Policy, POLICIES)()


def training_policy(settings: Settings) -> Policy:
    name = settings.selection.train_history or settings.history
    return find_named("history", name, settings.plugins, Policy, POLICIES)()


def check_policies(settings: Settings) -> None:
    """Refuses a policy whose name would misdescribe its scores."""
    answering = answering_policy(settings)
    for policy in (answering, training_policy(settings)):
        if policy.uses_gold and type(policy) is not Gold:
            raise InputError(f"history={policy.name} sets uses_gold, but only history=gold may hear the gold")
    if answering.spreads and not settings.selection.mark:
        raise InputError(
            f"history={settings.history} needs a model that is trained and read with selection.mark=true; "
            "without marks it is history=all"
        )
