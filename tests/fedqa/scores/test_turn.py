import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedqa.scores.turn import NO_ANSWER, agreement, answer_overlap, score_turn

texts = st.lists(st.sampled_from(["red", "fox", "ran", "the"]), min_size=1, max_size=4).map(" ".join)


@pytest.mark.parametrize(
    ("benchmark", "references", "answer", "f1", "em"),
    [
        ("squad", ["red fox", "hen"], "the red fox", 100, 100),
        ("squad", ["red fox", "."], "", 0, 0),
        ("squad", [""], "fox", 0, 0),
        ("coqa", ["red fox", "hen"], "red fox", 50, 50),
        ("coqa", ["red fox", "fox", "hen"], "red fox", 100 * (2 / 3 + 1 + 1) / 3, 100 * 2 / 3),
        ("coqa", ["Unknown."], "", 100, 100),
        ("quac", ["CANNOTANSWER", "fox"], "", 100, 100),
        ("quac", ["CANNOTANSWER", "fox"], "fox", 0, 0),
        ("quac", ["CANNOTANSWER", "fox", "fox"], "fox", 100, 100),
        ("quac", ["CANNOTANSWER", "fox", "fox"], "", 0, 0),
        ("quac", ["CANNOTANSWER"], "cannotanswer", 0, 0),
        ("quac", ["the"], "a", 0, 0),
    ],
)
def test_each_benchmark_has_its_own_rules(benchmark, references, answer, f1, em):
    assert score_turn(benchmark, references, answer)[:2] == pytest.approx((f1, em))


def test_precision_and_recall_are_against_the_best_reference():
    score = score_turn("squad", ["red fox ran far", "red hen sat down"], "red fox")
    assert (score.precision, score.recall) == (100, 50)


def test_only_quac_leaves_out_a_turn_whose_references_disagree():
    assert not score_turn("quac", ["red fox", "old hen"], "fox").counted
    assert score_turn("quac", ["red fox", "old fox"], "fox").counted
    assert score_turn("coqa", ["red fox", "old hen"], "fox").counted


def test_an_empty_answer_in_a_submission_is_not_the_marker():
    assert answer_overlap("coqa", ["unknown"], "").f1 == 0


def test_agreement_scores_each_reference_against_the_others():
    assert agreement("coqa", ["fox", "fox", "hen"]).f1 == pytest.approx(2 / 3)


@given(st.sampled_from(list(NO_ANSWER)), st.lists(texts, min_size=1, max_size=4), texts | st.just(""))
def test_scores_are_bounded_and_ignore_the_order_of_references(benchmark, references, answer):
    score = score_turn(benchmark, references, answer)
    assert 0 <= score.em <= score.f1 <= 100
    assert score[:4] == pytest.approx(score_turn(benchmark, references[::-1], answer)[:4])
