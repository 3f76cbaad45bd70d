"""A client's model under other settings, from the folders that `fedqa evaluate` wrote."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from fedqa.report.analyses.section import Group, Section
from fedqa.report.analyses.tested import OwnScores, Tested


def by_history(own: Tested, evaluations: Sequence[Tested]) -> Section | None:
    def label(scores: OwnScores) -> str:
        return scores.history + " (unrealistic)" * (scores.history == "gold")

    if not (tables := _varying("history", "History", label, own, evaluations)):
        return None
    return Section(
        "F1 by the history in evaluation",
        "The same model, reading different earlier answers: the correct ones (gold), none, all of its own, "
        "or those that a policy keeps. The gap from all to gold is what its own mistakes cost it.",
        tables,
        note="A table's lines share their questions, so they can differ clearly although intervals overlap.",
    )


def by_masks(own: Tested, evaluations: Sequence[Tested]) -> Section | None:
    def label(scores: OwnScores) -> str:
        return str(scores.selection.masks or "")

    selecting = [one for one in evaluations if one.selects]
    if not (tables := _varying("selection.masks", "Masks", label, own, selecting)):
        return None
    return Section(
        "F1 against the number of masks",
        "Uncertainty is measured over dropout masks, and more of them measure it more steadily. "
        "That bears on F1 only under a policy that selects by uncertainty.",
        tables,
    )


def _varying(
    key: str, head: str, label: Callable[[OwnScores], str], own: Tested, evaluations: Sequence[Tested]
) -> dict[str, list[Group]]:
    """A table for each set of tests that differ in `key` alone."""
    alike: defaultdict[str, dict[str, Group]] = defaultdict(dict)
    for one in (*evaluations, own):
        rest = [f"{name}={value}" for name, value in sorted(one.changes.items()) if name != key]
        scores, name = one.scores, label(one.scores)
        alike[", ".join([head, *rest])][name] = Group(
            f"{name} (this run)".strip() if one is own else name,
            scores.questions,
            scores.score,
            scores.score_interval,
            scores.measures["EM"].value,
        )
    # By length first, so that numbers come in order.
    return {
        title: [lines[name] for name in sorted(lines, key=lambda name: (len(name), name))]
        for title, lines in sorted(alike.items())
        if len(lines) > 1
    }
