from fedqa.report.analyses.breakdowns import by_answerability, by_first_word, by_length, by_turn


def lines(section):
    return [(line.label, line.turns, line.f1) for table in section.tables.values() for line in table]


def test_late_turns_share_a_line_and_single_turns_have_none(tested_with):
    rows = [{"turn": turn, "f1": f1} for turn, f1 in [(1, 90), (6, 40), (7, 20), (21, 10), (30, 0)]]
    assert lines(by_turn(tested_with(rows))) == [("1", 1, 90), ("6–7", 2, 30), ("21–30", 2, 5)]
    assert lines(by_turn(tested_with(rows[:2]))) == [("1", 1, 90), ("6", 1, 40)]
    assert by_turn(tested_with([{"turn": 1}] * 2)) is None


def test_length_is_that_of_the_first_gold_answer_of_an_answerable_turn(tested_with):
    rows = [
        {"references": ["fox", "a red fox"], "em": 100},
        {"references": ["hen"], "f1": 0},
        {"references": ["", "a big red fox"], "f1": 40},
        {"references": ["", "", "fox"], "answerable": False},
    ]
    section = by_length(tested_with(rows))
    assert lines(section) == [("1", 2, 50), ("3–4", 1, 40)]
    assert section.tables["Words"][0].em == 50


def test_first_words_include_those_that_ask_nothing(tested_with):
    asked = {
        "What's that?": 100,
        "“what now?": 50,
        "Why?": 0,
        "Did he?": 20,
        "did she": 40,
        "And?": 10,
        "?": 0,
    }
    section = by_first_word(tested_with([{"question": text, "f1": f1} for text, f1 in asked.items()]))
    assert lines(section) == [("what", 2, 75), ("why", 1, 0), ("did", 2, 30), ("all the rest", 2, 5)]


def test_unanswerable_turns_are_scored_apart_or_said_to_be_absent(tested_with):
    rows = [{"answerable": True}, {"answerable": True, "kind": "unanswerable", "f1": 0}]
    assert "no unanswerable question" in by_answerability(tested_with(rows)).text
    section = by_answerability(tested_with([*rows, {"answerable": False, "f1": 0}]))
    assert lines(section) == [("answerable", 2, 50), ("unanswerable", 1, 0)]
    assert "1 of 2 answerable questions" in section.text and "0 of 1 unanswerable question." in section.text
    assert by_answerability(tested_with([{}])) is None
