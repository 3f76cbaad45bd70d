"""Data files of any size for the benchmarks, made by repeating dialogues."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path

from fedqa.data.dialogue import Dialogue
from fedqa.files import write_atomically


def repeated(dialogues: Sequence[Dialogue]) -> Iterator[Dialogue]:
    """Without end, and each with a passage of its own, so that no cache or split sees a repeat."""
    for number, dialogue in zip(count(), cycle(dialogues)):
        yield replace(dialogue, id=str(number), passage=f"{dialogue.passage} Copy {number}.")


def write_coqa(path: Path, dialogues: Iterable[Dialogue]) -> Path:
    stories = []
    for dialogue in dialogues:
        turns = list(enumerate(dialogue.turns, 1))
        answers = [
            {"turn_id": number, "input_text": answer.text or "unknown", "span_start": answer.start}
            | {"span_end": answer.end, "span_text": dialogue.passage[answer.start : answer.end]}
            for number, turn in turns
            if (answer := turn.answer)
        ]
        questions = [{"turn_id": number, "input_text": turn.question} for number, turn in turns]
        story = {
            "id": dialogue.id,
            "source": dialogue.fields.get("domain", path.stem),
            "story": dialogue.passage,
        }
        stories.append(story | {"questions": questions, "answers": answers})
    write_atomically(path, json.dumps({"data": stories}))
    return path
