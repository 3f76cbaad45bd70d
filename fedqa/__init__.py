"""Federated conversational question answering.

The names below load on first use, so that importing the package, or any part of it, stays cheap.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "run": "experiments.launch",
    "export": "experiments.export",
    "join": "experiments.join",
    "Reader": "fedqa.reader",
    "InputError": "fedqa.errors",
    "RunError": "fedqa.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fedqa' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
