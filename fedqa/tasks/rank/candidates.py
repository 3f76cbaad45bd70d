"""Which candidates a question meets in training, and which in the test."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fedqa.data.rank.question import Question, in_tie_order
from fedqa.tasks.rank.keywords import Keywords


def training_lists(questions: Sequence[Question], negatives: int) -> list[Question]:
    """Each question with its hardest negatives. They stay the same, so the lower layers run once.

    A FAQ's negatives are answers of other training questions. A held-out answer would be seen only as
    wrong, and the model would learn to rank it low.
    """
    taught: dict[tuple[str, ...], set[str]] = defaultdict(set)
    akin: dict[str, set[str]] = defaultdict(set)
    for question in questions:
        if question.in_faq:
            taught[question.candidates].update(question.right or ())
            akin[question.group].update(question.right or ())
    answers = {faq: tuple(text for text in faq if text in own) for faq, own in taught.items()}
    keywords = Keywords(
        replace(one, candidates=answers[one.candidates]) if one.in_faq else one for one in questions
    )
    lists = []
    for question in questions:
        if question.in_faq:
            doubtful = akin[question.group].difference(question.right or ())
            usable = tuple(text for text in answers[question.candidates] if text not in doubtful)
            question = replace(question, candidates=usable)
        if question.is_clean:
            lists.append(keywords.shortened(question, negatives, positives=negatives))
    return lists


def against_whole_faq(questions: Sequence[Question], held: Sequence[Question]) -> list[Question]:
    """A client that holds questions of several FAQ files has one FAQ of all their answers."""
    whole = in_tie_order(set().union(*{question.candidates for question in held if question.in_faq}))
    return [replace(one, candidates=whole) if one.in_faq else one for one in questions]
