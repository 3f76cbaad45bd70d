"""Questions that say the same, and so must be split together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fedqa.data.rank.question import Question
from fedqa.data.wording import wording


def linked(questions: Sequence[Question]) -> list[Question]:
    """Each with its group: all that a chain of duplicates and of a FAQ's shared answers leads to."""
    keys = [wording(question.text) for question in questions]
    answers, askers = defaultdict(list), defaultdict(list)
    for key, question in zip(keys, questions, strict=True):
        for answer in (question.right or ()) if question.in_faq else ():
            answers[key].append(answer)
            askers[answer].append(key)
    groups: dict[str, str] = {}
    for start in sorted(keys):
        waiting = [start]
        while waiting:
            if (key := waiting.pop()) not in groups:
                groups[key] = start
                waiting += (other for answer in answers[key] for other in askers.pop(answer, ()))
    return [replace(question, group=groups[key]) for key, question in zip(keys, questions, strict=True)]
