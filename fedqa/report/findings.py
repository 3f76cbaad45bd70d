"""A run's result in plain words, which claim no more than the intervals allow."""

from collections import Counter
from math import isclose
from typing import Literal

from fedqa.report.formats import counted, interval, printable, size
from fedqa.report.results import Interval, Summary
from fedqa.systems import SCRATCH

Change = Literal["better", "worse", "within noise"]

FEW = {"passage": 10, "question": 300}
"""By unit, the size below which a test is rough. It takes 300 equal answers to rule out 1% differing."""

_HISTORIES = {
    "soft": "all of its own earlier answers, each marked as strongly as it believed it",
    "combined": "its own earlier answers, keeping those with high confidence and low uncertainty",
    "confidence": "its own earlier answers, keeping those with high confidence",
    "uncertainty": "its own earlier answers, keeping those with low uncertainty",
    "all": "all of its own earlier answers",
    "coqam": "all of its own earlier answers (in training, a coin chose between those and the correct ones)",
    "robust-p": "all of its own earlier answers (in training, those gradually replaced the correct ones)",
    "attentive": "all of its own earlier answers, weighing each by learned attention",
    "none": "no earlier answers",
    "gold": "the correct earlier answers, which it would not have in real use",
}


def change(gain_interval: Interval | None) -> Change | None:
    if gain_interval is None:
        return None
    low, high = gain_interval
    # A few passages can gain exactly alike by chance, and then say nothing about the noise.
    if low and isclose(low, high):
        return None
    return "better" if low > 0 else "worse" if high < 0 else "within noise"


def gain(score: float | None, untrained: float | None) -> float | None:
    return None if score is None or untrained is None else score - untrained


def history_label(history: str) -> str:
    return f"history: {history}" + (" (unrealistic)" if history == "gold" else "")


def history_suffix(task: str, history: str, joint: str = ", ") -> str:
    """What follows a score's name. Only reading has a history."""
    return joint + history_label(history) if task == "reading" else ""


def history_sentence(history: str) -> str:
    read = _HISTORIES.get(history, f"the earlier answers that the policy “{history}” gave it")
    return f"With each question the model read {read}."


def headline(summary: Summary) -> str:
    """A gain over the untrained model means little if a rule without learning scores as well."""
    floor = summary.macro_floor_score
    rule = "Never answering" if summary.reads else summary.system.floor
    warning = f" {rule} would score {floor:.1f}." if floor and floor >= summary.macro_score else ""
    return _outcome(summary) + warning


def _outcome(summary: Summary) -> str:
    after, before, label = summary.macro_score, summary.macro_untrained_score, summary.system.label
    if summary.last_round == 0:
        return f"The untrained model scores {after:.1f} {label}."
    training = "federated training" if summary.traffic else "training each client alone"
    training = "training on the pooled data" if summary.pools else training
    if summary.best_round == 0:
        return f"{training.capitalize()} did not beat the untrained model, which scores {after:.1f} {label}."
    if before is None:
        return f"After {training}, the models score {after:.1f} {label}."
    step = f"{label} from {before:.1f} to {after:.1f}"
    outcome = {
        "better": f"raised {step}",
        "worse": f"lowered {step}",
        "within noise": f"moved {step}, which is within the noise",
        None: f"moved {step}, on too few test {summary.system.unit}s to tell that from noise",
    }[change(summary.macro_gain_interval)]
    return f"{training.capitalize()} {outcome}."


def findings(summary: Summary) -> dict[str, str]:
    """A short paragraph for each topic on which the run has something to say."""
    paragraphs = {
        "Setting": _setting(summary),
        "Score": _score(summary),
        "Gain": _gain(summary),
        "History": history_sentence(summary.history) if summary.reads else "",
        "Traffic": traffic(summary),
        "Target": target(summary),
        "Faults": faults(summary),
        "Schedule": schedule(summary),
        "Limits": _limits(summary),
    }
    return {topic: paragraph for topic, paragraph in paragraphs.items() if paragraph}


def traffic(summary: Summary) -> str:
    if not summary.traffic:
        return "No weights were exchanged."
    return (
        f"{size(summary.traffic)} in {counted(summary.last_round, 'round')}: "
        f"{size(summary.bytes_up)} from the clients and {size(summary.bytes_down)} to them."
    )


def target(summary: Summary) -> str:
    goal, label = summary.target, summary.system.label
    if goal.value is None:
        return (
            f"None was set. With --set target={label.upper()}, "
            "the run counts the traffic up to that validation score."
        )
    subject = f"A validation {label} of {goal.value:g}"
    if goal.round is None:
        return f"{subject} was not reached; the best was {max(entry.score for entry in summary.rounds):.1f}."
    if goal.round == 0:
        return f"{subject} was reached by the untrained model, before any training."
    if not goal.bytes:
        return f"{subject} was reached in round {goal.round}, with no traffic."
    return (
        f"{subject} was reached in round {goal.round}, "
        f"for {size(goal.bytes)} and {counted(goal.models or 0, 'model')} sent."
    )


def faults(summary: Summary) -> str:
    sentences = []
    if missed := [absence.client for absence in summary.absences if absence.round is not None]:
        sentences.append(
            f"There {'was' if len(missed) == 1 else 'were'} {counted(len(missed), 'absence')} from a round, "
            f"of {counted(len(set(missed)), 'client')}. An absent client counts with its last score."
        )
    if untested := [printable(absence.client) for absence in summary.absences if absence.round is None]:
        sentences.append(
            f"The test scores leave out {', '.join(untested)}; run the command again to add them."
        )
    if summary.bytes_wasted:
        sentences.append(
            f"Messages that failed, came late or had to be repeated wasted {size(summary.bytes_wasted)}, "
            "which no other figure includes."
        )
    return " ".join(sentences)


def schedule(summary: Summary) -> str:
    if not (extension := summary.extended):
        return ""
    first = counted(extension.first_rounds, "round")
    text = f"The run began with {first} and was changed to {summary.last_round}."
    if extension.step2_round == extension.fresh_step2_round or not summary.reads:
        return f"{text} Its schedule is that of a fresh run."
    return (
        f"{text} Step 2, which trains on predicted history, stayed at round {extension.step2_round}; "
        f"a fresh run would begin it in round {extension.fresh_step2_round}, so its results can differ."
    )


def _setting(summary: Summary) -> str:
    text = f"A client owns {summary.system.holdings}, and has its own model to answer them."
    if summary.last_round == 0:
        return f"{text} Here that model is the pretrained backbone, not trained further."
    if summary.pools:
        return f"{text} Here one model trained on all their data pooled, which a federation cannot do."
    together = (
        "together, exchanging weights and no text" if summary.traffic else "without exchanging anything"
    )
    text = f"{text} The clients trained {together}."
    if summary.backbone in SCRATCH:
        return f"{text} They started from word vectors alone, with no pretrained backbone."
    if summary.macro_untrained_score is None:
        return text
    return f"{text} “Untrained” is the pretrained backbone they started from."


def _score(summary: Summary) -> str:
    turns = sum(client.questions for client in summary.clients.values())
    noise = (
        f" (95% interval {interval(summary.macro_score_interval)})" if summary.macro_score_interval else ""
    )
    text = (
        f"{summary.system.meaning} "
        f"On {counted(turns, 'held-out question')}, the mean over {counted(len(summary.clients), 'client')} "
        f"is {summary.macro_score:.1f}{noise}."
    )
    if (floor := summary.macro_floor_score) is None:
        return text
    low = summary.macro_score_interval[0] if summary.macro_score_interval else summary.macro_score
    warning = ", and the models are not clearly above that" if low <= floor else ""
    return f"{text} {summary.system.floor} would score {floor:.1f}{warning}."


def _gain(summary: Summary) -> str:
    if summary.last_round == 0:
        return ""
    if summary.best_round == 0:
        return "No round beat round 0 on validation, so the untrained model was tested."
    tested = f"Round {summary.best_round} of {summary.last_round} scored best on validation and was tested."
    points = gain(summary.macro_score, summary.macro_untrained_score)
    if summary.backbone in SCRATCH:
        return f"{tested} The backbone is not pretrained, so there is no untrained score to compare with."
    if points is None:
        return f"{tested} The untrained model was not tested, so there is no score to compare with."
    bounds = summary.macro_gain_interval
    noise = f" (95% interval {interval(bounds, '+.1f')})" if bounds else ""
    changes = Counter(change(client.gain_interval) for client in summary.clients.values())
    outcomes: dict[Change | None, str] = {
        "better": "clearly better",
        "worse": "clearly worse",
        "within noise": "within the noise",
        None: f"with too few test {summary.system.unit}s to tell",
    }
    tally = ", ".join(f"{changes[key]:,} {wording}" for key, wording in outcomes.items() if changes[key])
    return f"{tested} It differs from the untrained model by {points:+.1f} points{noise}. Clients: {tally}."


def _limits(summary: Summary) -> str:
    limits, unit = [], summary.system.unit
    if summary.traffic and not summary.pools and len(summary.clients) > 1:
        limits.append(
            "This run does not show whether federating beats training alone; "
            "for that, compare it with the same run under --set method=local."
        )
    passages = [client.test_passages for client in summary.clients.values() if client.test_passages]
    if passages and min(passages) < FEW[unit]:
        limits.append(
            f"Scores of single clients are rough: the smallest test has {counted(min(passages), unit)}."
        )
    if summary.last_round:
        limits.append(f"The intervals cover the choice of test {unit}s, but not that of the training seed.")
    return " ".join(limits)
