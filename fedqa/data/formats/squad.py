"""SQuAD, QuAC and DoQA."""

from collections.abc import Iterator
from typing import Any

from fedqa.data.drafts import Draft, DraftTurn, StatedAnswer


def article_drafts(article: dict[str, Any]) -> Iterator[Draft]:
    fields = {"article": article.get("title", "")}
    for paragraph in article["paragraphs"]:
        conversational = any("orig_answer" in question for question in paragraph["qas"])
        turns = []
        for question in paragraph["qas"]:
            answers = [question["orig_answer"]] if conversational else question["answers"]
            stated = [StatedAnswer(a["text"], a["answer_start"]) for a in answers] or [StatedAnswer("")]
            references = tuple(a["text"] for a in question["answers"]) if conversational else None
            name = str(question["id"])
            turns.append(DraftTurn(name, f"question {name}", question["question"], stated, references))
        if conversational:
            yield Draft(paragraph["id"], paragraph["context"], turns, "quac", fields)
        else:
            yield from (Draft(turn.id, paragraph["context"], [turn], "squad", fields) for turn in turns)
