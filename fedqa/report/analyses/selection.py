"""What selecting the history did."""

from fedqa.report.analyses.chart import Chart, Dot, axis_around
from fedqa.report.analyses.section import Section, groups
from fedqa.report.analyses.tested import Tested
from fedqa.report.formats import counted


def kept_and_rejected(own: Tested) -> Section:
    title = "Kept and rejected answers"
    if not own.selects:
        return Section(title, f"The policy “{own.scores.history}” did not select among the model's answers.")
    kept, rejected = ([row for row in own.scored if bool(row.kept) is flag] for flag in (True, False))
    answers = counted(len(own.scored), "answer")
    text = (
        f"Under the policy “{own.scores.history}”, the model kept {len(kept):,} of {answers} for its history"
    )
    if not kept or not rejected:
        return Section(title, f"{text}, so there are no two groups to compare.")
    return Section(
        title,
        f"{text}. Selection works as meant if those score higher than the ones that it rejected.",
        {"Answers": groups({"kept": kept, "rejected": rejected})},
    )


def by_threshold(own: Tested) -> Section | None:
    title, fitted = "F1 against the threshold", own.scores.calibration
    if not own.selects:
        return None
    if (fixed := own.scores.selection.threshold) is not None:
        return Section(title, f"The threshold was set to {fixed:g}, so no others were tried.")
    if not fitted.sweep:
        return None
    thresholds, f1s = zip(*fitted.sweep, strict=True)
    chosen = fitted.median_trust + fitted.threshold_offset
    dots = [Dot(threshold, f1, f"{f1:.1f}") for threshold, f1 in fitted.sweep]
    height = axis_around("Validation F1", f1s, 4)
    chart = Chart(
        f"Dashed: the threshold in use, {chosen:.2f}",
        axis_around("Threshold", [*thresholds, chosen], 0.1),
        height,
        dots,
        dots,
        guide=[Dot(chosen, height.low), Dot(chosen, height.high)],
    )
    text = (
        "An answer is kept if the model's trust in it reaches the threshold, so a higher one keeps fewer. "
        f"Across the {len(dots)} that were tried on {counted(own.scores.turns.val, 'validation question')}, "
        f"F1 varies by {max(f1s) - min(f1s):.1f} points."
    )
    return Section(title, text, charts=[chart])
