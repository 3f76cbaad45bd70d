"""A comparison's plots. Each variant has a marker and a dash of its own, so that they read without colour."""

import math
import textwrap
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, NullFormatter

from fedqa.report.comparison.costs import bytes_per_second
from fedqa.report.comparison.findings import baselines, floor_role
from fedqa.report.comparison.results import Comparison
from fedqa.report.drawing import BLUE, GREY, ORANGE, canvas, legend, write_drawings
from fedqa.report.formats import printable
from fedqa.report.plots import MOST_NAMED_ROWS

_MARKERS = "os^DvPX<>*hp"
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1.5, 1, 1.5, 1, 1.5)))
_COLOURS = (BLUE, ORANGE, "#1c2530", "#1b7f5c", "#8a3f8f", GREY, "#a8861a")
_LINE_LETTERS = 32


def write_plots(comparison: Comparison, folder: Path) -> dict[str, str]:
    drawings = {"verdicts": _verdicts, "scores": _scores, "bytes": _bytes}
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    return write_drawings(drawings, comparison, folder, {"pdf.fonttype": 42})


def _look(place: int) -> dict[str, Any]:
    colour = _COLOURS[place % len(_COLOURS)]
    return {"marker": _MARKERS[place % len(_MARKERS)], "color": colour, "mfc": "w" if place % 2 else colour}


def _label(name: str, width: int = _LINE_LETTERS) -> str:
    words = " ".join(printable(word, _LINE_LETTERS) for word in name.split(" "))
    return textwrap.fill(words, width, break_on_hyphens=False, max_lines=4, placeholder=" …")


def _rows(labels: list[str], height: float, right: float) -> tuple[Figure, Axes]:
    """A canvas with a named row for each label, from the top."""
    left = 0.35 + 0.085 * max(len(line) for label in labels for line in label.splitlines())
    figure, axes = canvas(max(1.6, 0.8 + height * len(labels)), left, right)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.grid(False, axis="y")
    return figure, axes


def _verdicts(comparison: Comparison) -> Figure | None:
    verdicts = comparison.verdicts
    if not 0 < len(verdicts) <= MOST_NAMED_ROWS:
        return None
    figure, axes = _rows([printable(name, 24) for name in verdicts], 0.5, right=2.3)
    names = baselines(comparison.system)
    roles = [role for role in names if role in next(iter(verdicts.values())).against]
    for place, role in enumerate(roles):
        gains = [verdict.against[role] for verdict in verdicts.values()]
        rows = [row + 0.24 * (place - (len(roles) - 1) / 2) for row in range(len(gains))]
        for row, gain in zip(rows, gains, strict=True):
            if gain.interval:
                axes.hlines(row, *gain.interval, color=_look(place)["color"], linewidth=1.2, zorder=1)
        label = _label(f"over {names[role]}", 26)
        axes.plot([gain.difference for gain in gains], rows, ls="", label=label, **_look(place))
    legend(axes)
    axes.axvline(0, color="k", linewidth=0.8, zorder=0.9)
    for row in range(1, len(verdicts), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f2f5f8", zorder=0)
    axes.set_xlabel(f"Gain in test {comparison.system.label} from federating")
    return figure


def _scores(comparison: Comparison) -> Figure:
    labels = [_label(variant.name) for variant in comparison.variants]
    figure, axes = _rows(labels, 0.12 + 0.16 * max(len(label.splitlines()) for label in labels), right=2.1)
    variants, system = list(enumerate(comparison.variants)), comparison.system
    seeds = [(score, row) for row, one in variants if len(one.seeds) > 1 for score in one.score_by_seed]
    if seeds:
        axes.plot(*zip(*seeds, strict=True), "|", color=GREY, ms=12, label="one seed")
    axes.plot(
        [one.floor_score for _, one in variants],
        range(len(variants)),
        "x",
        color=GREY,
        label=_label(baselines(system)[floor_role(system)], 20),
    )
    legend(axes)
    for row, variant in variants:
        if variant.score_interval:
            axes.hlines(row, *variant.score_interval, color=_look(row)["color"], linewidth=1.2, zorder=1)
        axes.plot(variant.score, row, ms=7, **_look(row))
    axes.set_xlabel(f"Test {system.label}, mean of the clients")
    return figure


def _bytes(comparison: Comparison) -> Figure | None:
    if not any(variant.bytes for variant in comparison.variants):
        return None
    labels = [_label(variant.name) for variant in comparison.variants]
    legend_height = sum(0.1 + 0.15 * len(label.splitlines()) for label in labels)
    figure, axes = canvas(max(4.2, 1.2 + legend_height), right=3.0, top=0.55)
    axes.set_xscale("log")
    for place, (variant, label) in enumerate(zip(comparison.variants, labels, strict=True)):
        look: dict[str, Any] = _look(place) | {"linestyle": _DASHES[place % len(_DASHES)], "label": label}
        if sent := [(point.bytes, point.score) for point in variant.rounds if point.bytes]:
            axes.plot(*zip(*sent, strict=True), lw=1.5, ms=6, markevery=1 + len(sent) // 25, zorder=3, **look)
        else:
            # Nothing sent has no place on a log axis.
            axes.axhline(max(point.score for point in variant.rounds), lw=1, ms=6, clip_on=False, **look)
    if targets := comparison.targets:
        # One line with gaps, so that the legend has one entry for them all.
        ends, heights = [0, 1, math.nan] * len(targets), [target for target in targets for _ in range(3)]
        label = _label(f"target: {', '.join(f'{target:g}' for target in targets)}")
        axes.plot(
            ends, heights, c="#c9ced4", lw=3, zorder=1, label=label, transform=axes.get_yaxis_transform()
        )
    legend(axes, handlelength=3.6, bbox_to_anchor=(1.02, 1))
    axes.set_xlabel("Traffic so far, in both directions")
    axes.set_ylabel(f"Validation {comparison.system.label}, mean of the clients")
    axes.margins(y=0.08)
    rate = bytes_per_second(comparison.bandwidth)
    top = axes.secondary_xaxis("top", functions=(lambda size: size / rate, lambda seconds: seconds * rate))  # type: ignore[operator]
    top.set_xlabel(f"Transfer time at {comparison.bandwidth:,g} Mbit/s")
    low, high = axes.get_xlim()
    steps = (1,) if high / low > 100 else (1, 2, 5) if high / low > 4 else range(1, 10)
    # The usual labels of a log axis are mathtext, which is off.
    for axis, labeller in (
        (axes.xaxis, EngFormatter("B")),
        (top.xaxis, FuncFormatter(lambda seconds, _: f"{seconds:,g} s")),
    ):
        axis.set_major_locator(LogLocator(subs=tuple(steps)))
        axis.set_major_formatter(labeller)
        axis.set_minor_formatter(NullFormatter())
    return figure
