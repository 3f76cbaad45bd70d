"""Which of its own answers a client keeps as history."""

from fedqa.selection.policies import Policy

__all__ = ["Policy"]
