"""Federated conversational question answering.

The names below load on first use, so that importing the package, or any part of it, stays cheap.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_HOMES = {
    "run": "experiments.launch",
    "compare": "experiments.compare.launch",
    "evaluate": "experiments.evaluate",
    "export": "experiments.export",
    "join": "experiments.join",
    "Reader": "fedqa.reader",
    "Ranker": "fedqa.ranker",
    "GraphReader": "fedqa.graph_reader",
    "InputError": "fedqa.errors",
    "RunError": "fedqa.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fedqa' has no attribute '{name}'")
    if _HOMES[name].startswith("experiments."):
        _refuse_shadows()
    return getattr(import_module(_HOMES[name]), name)


def _refuse_shadows() -> None:
    """Python looks beside a script first, so a user's clients.py would be taken for FedQA's package."""
    for package in ("clients", "strategies", "experiments"):
        spec, ours = find_spec(package), Path(__file__).parents[1] / package / "__init__.py"
        if spec and spec.origin and not ours.samefile(spec.origin):
            raise ImportError(
                f"{spec.origin} hides FedQA's package '{package}'; rename it, run Python with -P, "
                "or use the fedqa command"
            )
