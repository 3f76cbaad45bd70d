"""CoQA: a story, its questions, and free-text answers with rationales."""

from typing import Any

from fedqa.data.drafts import Draft, DraftTurn, StatedAnswer


def coqa_draft(story: dict[str, Any]) -> Draft:
    answer_lists = [story.get("answers", []), *story.get("additional_answers", {}).values()]
    by_turn = [{answer["turn_id"]: answer for answer in answers} for answers in answer_lists]
    turns = []
    for question in story["questions"]:
        number = question["turn_id"]
        answers = [answers[number] for answers in by_turn if number in answers]
        stated = [StatedAnswer(a["input_text"], None, (a["span_start"], a["span_end"])) for a in answers[:1]]
        references = tuple(answer["input_text"] for answer in answers)
        place = f"story {story['id']}, turn {number}"
        turns.append(DraftTurn(str(number), place, question["input_text"], stated, references))
    return Draft(story["id"], story["story"], turns, "coqa", {"domain": story["source"]})
