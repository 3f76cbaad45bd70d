"""What all plots share: the style, the canvas and the files."""

import io
import warnings
from base64 import b64encode
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fedqa.files import write_atomically

Subject = TypeVar("Subject")

BLUE, ORANGE, GREY = "#17508c", "#b4500a", "#77808a"
WIDTH = 8.4
_STYLE = {
    "text.parse_math": False,
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ec",
    "legend.frameon": False,
    "savefig.dpi": 150,
}


def write_drawings(
    drawings: Mapping[str, Callable[[Subject], Figure | None]],
    subject: Subject,
    folder: Path,
    style: Mapping[str, Any] | None = None,
) -> dict[str, str]:
    """Writes, as PNG and PDF, each plot that there is data for, and returns the PNGs in base64, by name."""
    pictures = {}
    # From the library's defaults, since a user's matplotlibrc could hand the clients' names to TeX.
    with matplotlib.style.context({**_STYLE, **(style or {})}, after_reset=True), warnings.catch_warnings():
        # The font lacks some scripts; the page's tables have every name.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        for name, draw in drawings.items():
            if figure := draw(subject):
                pictures[name] = b64encode(_save(figure, folder / f"{name}.png")).decode()
                _save(figure, folder / f"{name}.pdf")
            else:
                for suffix in ("png", "pdf"):
                    (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    return pictures


def canvas(height: float, left: float = 0.7, right: float = 2.4, top: float = 0.15) -> tuple[Figure, Axes]:
    """Margins are fixed, in inches, because fitting them draws every plot twice."""
    figure = Figure((WIDTH, height))
    figure.subplots_adjust(left / WIDTH, 0.55 / height, 1 - right / WIDTH, 1 - top / height)
    return figure, figure.subplots()


def legend(axes: Axes, **options: Any) -> None:
    # Labels are passed on, since matplotlib hides those that it collects if they start with "_".
    labels = [str(line.get_label()) for line in axes.lines]
    usual: dict[str, Any] = {
        "loc": "upper left",
        "bbox_to_anchor": (1.01, 1),
        "fontsize": 9,
        "labelspacing": 0.7,
    }
    axes.legend(list(axes.lines), labels, **usual | options)


def _save(figure: Figure, path: Path) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=path.suffix[1:])
    write_atomically(path, content.getvalue())
    return content.getvalue()
