"""What the server and the reports may know of a task, and of a backbone that is no transformer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class System:
    name: str
    """The value of `task`."""
    scores: Mapping[str, str]
    """Each score's key in rows and summaries, with its label. The first is the one that a run goes by."""
    meaning: str
    """A sentence that says what the first score measures."""
    floor: str
    """The rule without learning that the models should beat, as the subject of a sentence."""
    holdings: str
    """What a client owns."""
    unit: str
    """What stays whole in a split and is resampled for an interval."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Settings by dotted key. A method's own defaults come before these."""
    tuned: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By method, the settings that come before its own defaults, which were chosen for reading."""

    @property
    def key(self) -> str:
        return next(iter(self.scores))

    @property
    def label(self) -> str:
        return self.scores[self.key]


@dataclass(frozen=True)
class Scratch:
    """A backbone that starts from word vectors alone, so that all of it must train."""

    name: str
    """The value of `backbone`."""
    task: str
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Settings by dotted key. They come before a method's, which were chosen for transformers."""
