import csv
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fedqa.data import limits
from fedqa.data.read import read_dialogues
from fedqa.errors import InputError

HEADER = ["passage", "question", "answer"]


def rows(good, bad):
    return [
        HEADER,
        *([f"The secret is {n}.", "What?", n if n < good else "elsewhere"] for n in range(good + bad)),
    ]


def test_a_fifth_of_a_file_may_be_dropped_and_is_listed(write):
    file = read_dialogues(write("a.csv", rows(8, 2)))
    assert len(file.dialogues) == 8
    assert [(note.outcome, note.place) for note in file.notes] == [
        ("dropped", "row 10"),
        ("dropped", "row 11"),
    ]


def test_more_than_a_fifth_stops_with_the_cause_and_quotes_no_passage(write):
    with pytest.raises(
        InputError, match=r"a\.csv: 3 of 10 turns .* not in its passage.*row 9, row 10"
    ) as error:
        read_dialogues(write("a.csv", rows(7, 3)))
    assert "secret" not in str(error.value)


def test_for_prediction_every_turn_stays_in_order(write):
    file = read_dialogues(write("a.csv", rows(1, 2)), need_answers=False)
    turns = [(turn.id, bool(turn.answer), turn.references) for d in file.dialogues for turn in d.turns]
    assert turns == [("1", True, ("0",)), ("2", False, ("elsewhere",)), ("3", False, ("elsewhere",))]


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("PASSAGE_CHARACTERS", "row 2: the passage has 6 characters, over the limit of 2"),
        ("TURN_CHARACTERS", "row 2: the question or its answer has 4 characters"),
        ("DIALOGUE_TURNS", "row 2: the dialogue has 3 turns"),
    ],
)
def test_a_limit_names_the_place(write, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=message):
        read_dialogues(write("a.csv", [[*HEADER, "dialogue"], *[["A cat.", "Who?", "cat", "d"]] * 3]))


KEYS = st.sampled_from(
    "data paragraphs qas context question answers text answer_start story questions input_text "  # noqa: SIM905
    "messages conversation role content passage answer dialogue turn id orig_answer detected_answers".split()
)
LEAVES = st.none() | st.booleans() | st.integers(-3, 9) | st.floats() | st.sampled_from(["", "a cat", "user"])
TREES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4)
)
WELL_FORMED = [
    {"passage": "a cat", "question": "Who?", "answer": "cat", "answer_start": 2, "dialogue": "d", "turn": 1},
    {
        "story": "a cat",
        "questions": [{"input_text": "Who?"}],
        "answers": [{"input_text": "cat", "span_end": 5}],
    },
    {"paragraphs": [{"context": "a cat", "qas": [{"question": "Who?", "answers": [{"text": "cat"}]}]}]},
    {
        "context": "a cat",
        "qas": [{"question": "Who?", "detected_answers": [{"text": "cat", "char_spans": [[2, 4]]}]}],
    },
    {
        "context": "a cat",
        "messages": [{"role": "user", "content": "Who?"}, {"role": "gpt", "content": "cat"}],
    },
]


def damage(value, draw):
    if not isinstance(value, dict | list) or draw(st.integers(0, 5)) == 0:
        return draw(TREES)
    copy = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[key] = damage(value[key], draw)
    return copy


@settings(max_examples=300)
@given(st.sampled_from(WELL_FORMED), st.data(), st.booleans())
def test_a_damaged_record_gives_true_spans_or_one_input_error(tmp_path_factory, record, data, need_answers):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps([record] * 4 + [damage(record, data.draw)]))
    try:
        dialogues = read_dialogues(path, need_answers=need_answers).dialogues
    except InputError as error:
        assert str(error).startswith(f"{path}: ")
        return
    for dialogue in dialogues:
        for answer in (turn.answer for turn in dialogue.turns if turn.answer and turn.answer.kind == "span"):
            assert answer.text == dialogue.passage[answer.start : answer.end] != ""


CELLS = st.text('ab é€東,;|\t"\n=', max_size=12)


@settings(max_examples=150)
@given(CELLS, CELLS.filter(lambda cell: "a" in cell), CELLS, st.sampled_from(",;\t"))
def test_any_cells_survive_a_delimited_file(tmp_path_factory, before, answer, after, delimiter):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    passage = before + answer + after
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [[*HEADER, "start"], [passage, "Q", answer, len(before)]]
        )
    file = read_dialogues(path)
    [dialogue] = file.dialogues
    assert (dialogue.passage, dialogue.turns[0].answer.text, file.notes) == (passage, answer.strip(), ())


@pytest.mark.parametrize(
    ("name", "turns", "notes"),
    [
        ("coqa/coqa-dev.json", 7983, {}),
        ("doqa/doqa-cooking-test-v2.1.json", 1797, {}),
        ("quac/quac_train_0.05.json", 4178, {}),
        ("squad2/dev-v2.0-half.json", 6078, {}),
        ("mrqa/SQuAD.jsonl.gz", 10507, {}),
        ("mrqa/BioASQ.jsonl.gz", 1504, {}),
        ("xquad/xquad.es.json", 1190, {}),
        ("exports/covidqa-200423.json", 1380, {"repaired": 234}),
        ("exports/quac-duplicate-ids.json", 12, {"repeated": 6}),
        ("subjqa/books-dev.csv", 256, {"merged": 9, "repaired": 14}),
        ("subjqa/electronics-dev.csv", 255, {"merged": 6, "repaired": 19}),
        ("subjqa/grocery-dev.csv", 218, {"merged": 10, "repaired": 23}),
        ("subjqa/movies-dev.csv", 261, {"merged": 17, "repaired": 13}),
    ],
)
def test_public_files_load_whole(shared_data, name, turns, notes):
    file = read_dialogues(shared_data / name, {"answer": "human_ans_spans"})
    assert sum(len(dialogue.turns) for dialogue in file.dialogues) == turns
    assert Counter(note.outcome for note in file.notes if note.outcome != "weak") == notes
    assert not any(d.passage.endswith(("CANNOTANSWER", "ANSWERNOTFOUND")) for d in file.dialogues)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("haystack-tigqa-train.json", "every offset is wrong, and 11 of 37 answers"),
        ("haystack-tigqa-dev.malformed.json", "line 472, .* invalid JSON"),
        ("covid-faq.csv", "there is no passage column"),
        ("chat-azure-conversation.jsonl", "there is no passage"),
        ("azure-query-context-response.jsonl", "the answer is not in its passage"),
    ],
)
def test_unusable_public_files_are_refused_with_their_cause(shared_data, name, cause):
    with pytest.raises(InputError, match=cause):
        read_dialogues(shared_data / "exports" / name)
