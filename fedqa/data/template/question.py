"""A question over a knowledge graph."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from fedqa.data.wording import wording
from fedqa.graph.templates import Template

QUESTION_CHARACTERS = 1_000


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    text: str
    query: str = ""
    """Its gold SPARQL, if the file has one."""
    template: Template | None = None
    """None if it has no query, or one that fits no template."""
    fields: Mapping[str, str] = field(default_factory=dict)
    unit: ClassVar[str] = "question"
    countable: ClassVar[str] = "a query that fits a template"
    size: ClassVar[int] = 1

    @property
    def group(self) -> str:
        return wording(self.text)

    @property
    def counts(self) -> bool:
        return self.template is not None

    def content(self) -> bytes:
        return json.dumps([self.id, self.text, self.query, self.template and self.template.number]).encode()
