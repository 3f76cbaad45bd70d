"""A run's plots. Shape and line style tell the series apart, so that they read without colour."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from fedqa.report.calibration import DIAGRAMS, pooled_bins
from fedqa.report.drawing import BLUE, GREY, ORANGE, WIDTH, canvas, legend, write_drawings
from fedqa.report.findings import history_suffix
from fedqa.report.formats import printable, size
from fedqa.report.results import Summary

MOST_NAMED_ROWS = 30
MOST_NAMED_LINES = 8


def write_plots(summary: Summary, folder: Path) -> dict[str, str]:
    drawings = {"clients": _clients, "rounds": _rounds, "bytes": _bytes, "reliability": _reliability}
    return write_drawings(drawings, summary, folder)


def _with_gaps(scores: Sequence[float | None]) -> np.ndarray:
    """None becomes NaN, which is not drawn."""
    return np.array(scores, dtype=float)


def _clients(summary: Summary) -> Figure:
    names = list(summary.clients)
    named = len(names) <= MOST_NAMED_ROWS
    if not named:
        names.sort(key=lambda name: -(summary.clients[name].score or 0))
    clients = [summary.clients[name] for name in names]
    labels = [printable(name, 24) for name in names]
    left = 0.35 + 0.085 * max(map(len, labels)) if named else 0.8
    figure, axes = canvas(max(1.6, 0.8 + 0.3 * len(names)) if named else 4.5, left, right=1.6)
    rows = range(1, len(names) + 1)
    bounds = [
        (row, *client.score_interval)
        for row, client in zip(rows, clients, strict=True)
        if client.score_interval
    ]
    if bounds:
        axes.hlines(*zip(*bounds, strict=True), color=BLUE if named else "#c5d6e8", linewidth=1.5, zorder=1)
    trained, dot = summary.best_round > 0, 7 if named else 2.5
    series = [
        ("trained" if trained else "untrained", [client.score for client in clients], "o", BLUE, BLUE),
        (
            "untrained",
            [client.untrained_score if trained else None for client in clients],
            "s",
            ORANGE,
            "none",
        ),
        ("floor", [client.floor_score for client in clients], "x", GREY, GREY),
    ]
    for label, scores, marker, edge, face in series:
        if any(score is not None for score in scores):
            axes.plot(
                _with_gaps(scores), rows, marker, label=label, color=edge, mfc=face, ms=dot, clip_on=False
            )
    measure = f"Test {summary.system.label}{history_suffix(summary.task, summary.history)}"
    axes.set(xlim=(0, 100), ylim=(len(names) + 0.5, 0.5), xlabel=measure)
    if named:
        axes.set_yticks(rows, labels)
    else:
        axes.set_ylabel(f"Clients, from the highest {summary.system.label}")
    legend(axes)
    return figure


def _rounds(summary: Summary) -> Figure | None:
    if len(summary.rounds) < 2:
        return None
    figure, axes = canvas(3.3, left=0.9)
    numbers = [entry.round for entry in summary.rounds]
    _progress(axes, summary, numbers)
    if 1 < len(summary.clients) <= MOST_NAMED_LINES:
        for name, marker in zip(summary.clients, cycle("s^vDxP<>")):
            scores = _with_gaps([entry.clients.get(name) for entry in summary.rounds])
            axes.plot(
                numbers,
                scores,
                marker=marker,
                label=printable(name, 20),
                color=GREY,
                mfc="w",
                ms=4.5,
                lw=0.8,
            )
    axes.set_xlabel("Round (0 is untrained)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(axes)
    return figure


def _bytes(summary: Summary) -> Figure | None:
    if not summary.traffic:
        return None
    figure, axes = canvas(3.0, left=0.9)
    _progress(axes, summary, [entry.bytes for entry in summary.rounds])
    if cost := summary.target.bytes:
        axes.axvline(cost, color=ORANGE, linestyle=":", label=f"reached at {size(cost)}")
    axes.set(xlabel="Traffic so far, in both directions", xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter("B"))
    legend(axes)
    return figure


def _progress(axes: Axes, summary: Summary, places: Sequence[int]) -> None:
    scores = [entry.score for entry in summary.rounds]
    marker = "o" if len(scores) <= 40 else ""
    axes.plot(places, scores, marker=marker, color=BLUE, linewidth=2.2, zorder=3, label="mean of the clients")
    for place, entry in zip(places, summary.rounds, strict=True):
        if entry.round == summary.best_round:
            label = f"tested: round {entry.round}"
            axes.plot(place, entry.score, "ko", label=label, mfc="none", ms=13, zorder=4)
    if (goal := summary.target.value) is not None:
        missed = ", not reached" if summary.target.round is None else ""
        axes.axhline(goal, color=ORANGE, linestyle="--", label=f"target {goal:g}{missed}")
    axes.set_ylabel(
        f"Validation {summary.system.label}" + history_suffix(summary.task, summary.history, "\n")
    )
    axes.margins(y=0.1)


def _reliability(summary: Summary) -> Figure | None:
    diagrams = {
        measure: bins for measure in DIAGRAMS if (bins := pooled_bins(summary.clients.values(), measure))
    }
    if not diagrams:
        return None
    figure, margin = Figure((WIDTH, 3.6)), 0.245 * (len(DIAGRAMS) - len(diagrams))
    figure.subplots_adjust(0.09 + margin, 0.14, 0.97 - margin, 0.95, wspace=0.25)
    for axes, (measure, bins) in zip(
        figure.subplots(1, len(diagrams), squeeze=False)[0], diagrams.items(), strict=True
    ):
        axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
        predicted, observed = [point.predicted for point in bins], [point.observed for point in bins]
        axes.plot(predicted, observed, "o", color=BLUE)
        for point in bins:
            place = (point.predicted, point.observed)
            axes.annotate(f"{point.turns:,}", place, (0, 7), textcoords="offset points", ha="center", size=8)
        limits = (-0.03, 1.05)
        axes.set(xlim=limits, ylim=limits, xlabel=measure.capitalize(), ylabel=DIAGRAMS[measure])
    return figure
