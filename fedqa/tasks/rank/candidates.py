"""Which candidates a question meets in training, in validation and in the test."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from fedqa.data.rank.question import Question, in_tie_order
from fedqa.data.wording import wording
from fedqa.seeds import derive_seed
from fedqa.tasks.rank.keywords import Keywords

MOST_LISTS, MOST_CORRECT = 3, 3
"""Training lists of one question, and correct candidates in one list."""


def training_lists(questions: Sequence[Question], negatives: int) -> list[Question]:
    """Short lists with both labels. They are the same in every round, so the lower layers run once.

    Half of a FAQ's negatives are hard. With hard ones alone, shared words would count against an answer.
    """
    usable = [question for question in _among_taught_answers(questions) if question.counts]
    keywords, lists = Keywords(question for question in usable if question.in_faq), []
    for question in usable:
        random, labels = np.random.default_rng(derive_seed(question.text)), question.labels
        right, wrong = (random.permutation(np.flatnonzero(side)) for side in (labels, ~labels))
        if question.in_faq:
            hard = keywords.hardest(question, negatives // 2)
            wrong = np.concatenate([hard, wrong[~np.isin(wrong, hard)]])[:negatives]
        for number in range(max(1, min(len(wrong) // negatives, MOST_LISTS))):
            correct = np.roll(right, -number * MOST_CORRECT)[:MOST_CORRECT]
            lists.append(_only(question, [*correct, *wrong[number * negatives :][:negatives]]))
    return lists


def shortlisted(questions: Sequence[Question], count: int) -> list[Question]:
    """A FAQ's with their correct answers and the hardest wrong ones."""
    keywords = Keywords(question for question in questions if question.in_faq)
    return [
        _only(one, [*np.flatnonzero(one.labels), *keywords.hardest(one, count)]) if one.in_faq else one
        for one in questions
    ]


def against_whole_faq(questions: Sequence[Question], held: Sequence[Question]) -> list[Question]:
    """A client that holds questions of several FAQ files has one FAQ of all their answers.

    A question that several of them ask has the correct answers of them all.
    """
    faq = [question for question in held if question.in_faq]
    whole = in_tie_order(set().union(*{question.candidates for question in faq}))
    right: dict[str, set[str]] = defaultdict(set)
    for question in (*faq, *(one for one in questions if one.in_faq)):
        right[wording(question.text)].update(question.right or ())
    return [
        replace(one, candidates=whole, right=in_tie_order(right[wording(one.text)])) if one.in_faq else one
        for one in questions
    ]


def _among_taught_answers(questions: Sequence[Question]) -> Iterator[Question]:
    """A held-out answer of a FAQ would be seen only as wrong, and the model would learn to rank it low.

    Nor is an answer known to be wrong if it is right for a question that says the same.
    """
    taught: dict[tuple[str, ...], set[str]] = defaultdict(set)
    akin: dict[str, set[str]] = defaultdict(set)
    for question in questions:
        if question.in_faq:
            taught[question.candidates].update(question.right or ())
            akin[question.group].update(question.right or ())
    for question in questions:
        if question.in_faq:
            usable = (taught[question.candidates] - akin[question.group]).union(question.right or ())
            question = replace(question, candidates=tuple(filter(usable.__contains__, question.candidates)))
        yield question


def _only(question: Question, places: Iterable[int]) -> Question:
    kept = tuple(question.candidates[place] for place in sorted(places))
    return replace(question, candidates=kept, right=tuple(filter(kept.__contains__, question.right or ())))
