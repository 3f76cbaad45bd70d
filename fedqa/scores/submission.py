"""FedQA's prediction rows as the file that a benchmark's own script reads."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fedqa.scores.turn import Benchmark, spell_answer

Row = Mapping[str, Any]

_YES_NO_ACT = {"yes": "y", "no": "n"}


def submission_text(benchmark: Benchmark, rows: Iterable[Row]) -> str:
    """`rows` are in order and have `dialogue`, `turn`, `id`, `kind` and `answer`, as in predictions.jsonl."""
    if benchmark == "quac":
        return "".join(json.dumps(_quac_line(turns)) + "\n" for turns in split_dialogues(rows))
    if benchmark == "coqa":
        return json.dumps([_coqa_entry(row) for row in rows], indent=1) + "\n"
    return json.dumps({row["id"]: row["answer"] for row in rows}, indent=1) + "\n"


def split_dialogues(rows: Iterable[Row]) -> list[list[Row]]:
    """By `turn` and not by id, since ids can repeat."""
    dialogues: list[list[Row]] = []
    for row in rows:
        if row["turn"] == 1 or not dialogues:
            dialogues.append([])
        dialogues[-1].append(row)
    return dialogues


def _coqa_entry(row: Row) -> dict[str, Any]:
    # A table's turn can have any id, and CoQA's script wants a number.
    number = int(row["id"]) if row["id"].isdecimal() else row["turn"]
    return {"id": row["dialogue"], "turn_id": number, "answer": spell_answer("coqa", row["answer"])}


def _quac_line(turns: Sequence[Row]) -> dict[str, list[str]]:
    return {
        "qid": [row["id"] for row in turns],
        "best_span_str": [spell_answer("quac", row["answer"]) for row in turns],
        "yesno": [_YES_NO_ACT.get(row["kind"], "x") for row in turns],
        # QuAC's script needs this act and FedQA does not predict it: "m" is "maybe".
        "followup": ["m"] * len(turns),
    }
