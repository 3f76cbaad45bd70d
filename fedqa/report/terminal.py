"""The tables that commands print."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from fedqa.report import findings
from fedqa.report.calibration import precision_finding
from fedqa.report.formats import WHOLE, counted, interval, number, printable
from fedqa.report.results import Summary

MOST_ROWS = 20

_QUAC_FIGURES = {
    "unfiltered_f1": "F1 with the turns whose references disagree",
    "heq_q": "HEQ-Q",
    "heq_d": "HEQ-D",
    "unanswerable_accuracy": "Accuracy on unanswerable turns",
    "yes_no_accuracy": "Accuracy of the yes/no act",
    "followup_accuracy": "Accuracy of the follow-up act",
}


def print_summary(summary: dict[str, Any], folder: Path) -> None:
    """The close of a run: its result, each client's scores and the cost to the target."""
    run = Summary.model_validate(summary)
    rows = [
        [printable(name), number(client.score), interval(client.score_interval)]
        + [number(score) for score in (client.untrained_score, client.floor_score, *client.others)]
        + [f"{client.turns.test:,}"]
        for name, client in list(run.clients.items())[:MOST_ROWS]
    ]
    if len(run.clients) > MOST_ROWS:
        rows.append([f"and {len(run.clients) - MOST_ROWS:,} more"])
    mean = ["mean", number(run.macro_score), interval(run.macro_score_interval)]
    mean += [number(run.macro_untrained_score), number(run.macro_floor_score)]
    first, *others = run.system.scores.values()
    count = "turns" if run.reads else "questions"
    notes = {
        "Precision:": precision_finding(list(run.clients.values())),
        "Faults: ": findings.faults(run),
        "Rounds: ": findings.schedule(run),
    }
    print_parts(
        "",
        findings.headline(run),
        f"Test scores of round {run.best_round}{findings.history_suffix(run.task, run.history)}",
        text_table(["client", first, "95% interval", "untrained", "floor", *others, count], rows, mean),
        f"Traffic: {findings.traffic(run)}",
        f"Target:  {findings.target(run)}",
        *(f"{topic} {note}" for topic, note in notes.items() if note),
        report_line(folder),
    )


def report_line(folder: Path) -> str:
    return f"Report:  {printable(str(folder / 'report.html'), longest=WHOLE)}"


def print_figures(figures: Mapping[str, Any]) -> None:
    """What `fedqa score` found."""

    columns = {"f1": "F1", "em": "EM", "precision": "precision", "recall": "recall"}
    if figures["human_f1"] is not None:
        columns["human_f1"] = "human F1"

    def row(name: str, group: Mapping[str, Any]) -> list[str]:
        return [printable(name), *(number(group[key], ".2f") for key in columns), f"{group['turns']:,}"]

    groups = [*figures["domains"].items()]
    groups += [(kind, figures[kind]) for kind in ("answerable", "unanswerable") if kind in figures]
    rules = {"coqa": "CoQA", "quac": "QuAC", "squad": "SQuAD"}[figures["benchmark"]]
    print_parts(
        f"Scores by {rules}'s rules",
        text_table(
            ["", *columns.values(), "turns"], [row(*group) for group in groups], row("overall", figures)
        ),
        *(f"{name}: {number(figures[key], '.2f')}" for key, name in _QUAC_FIGURES.items() if key in figures),
        _coverage(figures),
    )


def _coverage(figures: Mapping[str, Any]) -> str:
    text = (
        f"The predictions cover {figures['covered_turns']:,} of {counted(figures['gold_turns'], 'gold turn')}"
    )
    if figures["covered_turns"] < figures["gold_turns"]:
        ours = figures["predictions_format"] == "fedqa"
        text += "; only those are scored" if ours else "; the others score 0, as in the official script"
    if unmatched := figures["unmatched_predictions"]:
        text += f". Left out for matching no gold turn: {counted(unmatched, 'prediction')}"
    return text + "."


def text_table(heads: Sequence[str], rows: Iterable[Sequence[str]], last_row: Sequence[str] = ()) -> Table:
    columns = [Column(heads[0], overflow="fold"), *(Column(head, justify="right") for head in heads[1:])]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*map(Text, row))
    if last_row:
        table.add_row(*map(Text, last_row), style="bold")
    return table


def print_parts(*parts: str | Table) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, str))
