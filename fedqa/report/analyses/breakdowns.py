"""Scores by kind of question."""

import re
from collections import defaultdict
from collections.abc import Sequence

from fedqa.report.analyses.section import Group, Section, groups
from fedqa.report.analyses.tested import Row, Tested
from fedqa.report.formats import counted, printable

TURNS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 21)
LENGTHS = (1, 2, 3, 6, 11, 21)
"""Each of these numbers opens a range."""
INTERROGATIVES = frozenset({"what", "who", "whom", "whose", "when", "where", "which", "why", "how"})
MOST_OTHER_WORDS = 8


def by_answerability(own: Tested) -> Section | None:
    title = "Answerable and unanswerable"
    kinds = {
        kind: rows
        for kind, flag in (("answerable", True), ("unanswerable", False))
        if (rows := [row for row in own.scored if row.answerable is flag])
    }
    if not kinds:
        return None
    abstentions = " and to ".join(
        f"{sum(row.kind == 'unanswerable' for row in rows):,} of {counted(len(rows), f'{kind} question')}"
        for kind, rows in kinds.items()
    )
    text = f"The model says “unanswerable” to {abstentions}."
    if "unanswerable" not in kinds:
        return Section(title, f"The test has no unanswerable question. {text}")
    return Section(title, text, {"Question": groups(kinds)})


def by_turn(own: Tested) -> Section | None:
    if all(row.turn == 1 for row in own.scored):
        return None
    return Section(
        "By turn",
        "Later questions lean on earlier ones, so mistakes can add up along a dialogue.",
        {"Turn": _in_ranges([(row.turn, row) for row in own.scored], TURNS)},
    )


def by_length(own: Tested) -> Section | None:
    lengths = [
        (len(words), row)
        for row in own.scored
        if row.answerable is not False and (words := next(filter(None, map(str.split, row.references)), None))
    ]
    if not lengths:
        return None
    return Section(
        "By the answer's length",
        f"The {counted(len(lengths), 'answerable question')}, by the words in the first gold answer. "
        "A long answer is seldom matched exactly, so EM says little there.",
        {"Words": _in_ranges(lengths, LENGTHS)},
    )


def _in_ranges(numbered: Sequence[tuple[int, Row]], starts: Sequence[int]) -> list[Group]:
    ranges, largest = {}, max(number for number, _ in numbered)
    for low, beyond in zip(starts, (*starts[1:], largest + 1), strict=True):
        high = min(beyond - 1, largest)
        label = f"{low}–{high}" if low < high else str(low)
        ranges[label] = [row for number, row in numbered if low <= number <= high]
    return groups(ranges)


def by_first_word(own: Tested) -> Section | None:
    by_word = defaultdict(list)
    for row in own.scored:
        first = re.search(r"\w+", row.question.lower())
        by_word[first[0] if first else ""].append(row)
    ranked = sorted(by_word, key=lambda word: (-len(by_word[word]), word))
    asking = [word for word in ranked if word in INTERROGATIVES]
    others = [word for word in ranked if word and word not in asking and len(by_word[word]) > 1]
    others = others[:MOST_OTHER_WORDS]
    if not asking and not others:
        return None
    rest = [row for word in ranked if word not in asking + others for row in by_word[word]]
    return Section(
        "By the question's first word",
        "The first word hints at the kind of answer. Questions that open with no question word are often "
        "yes-or-no questions or follow-ups.",
        {
            "Question word": groups({word: by_word[word] for word in asking}),
            "Other word": groups(
                {printable(word): by_word[word] for word in others} | {"all the rest": rest}
            ),
        },
    )
