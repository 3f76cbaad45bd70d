"""The tasks' code, by name. Each is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fedqa.tasks.exported import Exported
    from fedqa.tasks.task import Task

TASKS = {
    "reading": ("fedqa.tasks.reading.task:Reading", "fedqa.reader:Reader"),
    "rank": ("fedqa.tasks.rank.task:Ranking", "fedqa.ranker:Ranker"),
    "template": ("fedqa.tasks.template.task:Templating", "fedqa.graph_reader:GraphReader"),
}
"""The class with which a client learns it, and that of its exported model."""


def task_class(name: str) -> "type[Task[Any]]":
    return resolve_name(TASKS[name][0])


def exported_class(name: str) -> "type[Exported]":
    return resolve_name(TASKS[name][1])
