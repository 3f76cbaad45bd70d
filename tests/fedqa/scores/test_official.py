import pytest

from fedqa.scores.official import Case, official_figures


def test_quac_filters_disagreement_but_not_a_missing_prediction():
    acts = ("y", "n")
    figures = official_figures(
        [
            Case("quac", 0, None, ["red fox", "red fox"], "red fox", acts, ("y", "y")),
            Case("quac", 0, None, ["fox", "hen"], "fox", acts, acts),
            Case("quac", 1, None, ["CANNOTANSWER"], "CANNOTANSWER", acts, acts),
            Case("quac", 1, None, ["fox", "hen"], None, acts),
        ]
    )
    expected = {
        "turns": 3,
        "f1": 200 / 3,
        "unfiltered_f1": 62.5,
        "heq_q": 200 / 3,
        "heq_d": 50,
        "yes_no_accuracy": 200 / 3,
        "followup_accuracy": 100 / 3,
        "unanswerable_accuracy": 100,
        "human_f1": 100,
    }
    assert {key: figures[key] for key in expected} == pytest.approx(expected)


def test_what_has_no_turn_behind_it_is_absent():
    figures = official_figures([Case("quac", 0, None, ["fox", "hen"], "fox")])
    assert figures["unfiltered_f1"] == 50
    assert figures["f1"] is figures["heq_q"] is figures["yes_no_accuracy"] is None


def test_overall_is_the_mean_over_turns_and_not_over_domains():
    answers = [("news", "fox"), ("news", "fox"), ("news", "fox"), ("tales", "hen")]
    figures = official_figures([Case("coqa", 0, domain, ["fox"], answer) for domain, answer in answers])
    assert (figures["f1"], figures["human_f1"]) == (75, None)
    assert {domain: group["f1"] for domain, group in figures["domains"].items()} == {"news": 100, "tales": 0}


def test_squad_parts_answerable_from_unanswerable():
    figures = official_figures([Case("squad", 0, None, ["fox"], ""), Case("squad", 1, None, [""], "")])
    assert (figures["answerable"]["f1"], figures["unanswerable"]["f1"], figures["f1"]) == (0, 100, 50)
