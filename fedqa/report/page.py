"""Fills a page's template. Every value is escaped, so users' text stays text."""

from pathlib import Path
from typing import Any

from jinja2 import DictLoader, Environment, StrictUndefined

from fedqa.files import write_atomically
from fedqa.report import findings, formats
from fedqa.report.templates import client, comparison, dialogues, frame, questions, run

_ENVIRONMENT = Environment(
    loader=DictLoader(
        {
            "frame": frame.FRAME,
            "figure": frame.FIGURE,
            "run": run.PAGE,
            "client": client.PAGE,
            "dialogues": dialogues.PAGE,
            "questions": questions.PAGE,
            "comparison": comparison.PAGE,
        }
    ),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {
    "number": formats.number,
    "figure": formats.figure,
    "interval": formats.interval,
    "size": formats.size,
    "counted": formats.counted,
    "capital": formats.capital,
    "uncapital": formats.uncapital,
    "change": findings.change,
    "gain": findings.gain,
    "history_label": findings.history_label,
    "history_suffix": findings.history_suffix,
    "history_sentence": findings.history_sentence,
}


def write_page(folder: Path, template: str, **values: Any) -> Path:
    path = folder / "report.html"
    write_atomically(path, _ENVIRONMENT.get_template(template).render(values))
    return path
