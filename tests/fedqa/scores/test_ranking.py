import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from fedqa.scores.ranking import best_first, score_ranking


def test_known_values():
    assert score_ranking(np.array([0, 1, 0, 0, 1])) == pytest.approx({"map": 45, "mrr": 50, "p_at_1": 0})


@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans()), min_size=1, max_size=30))
def test_it_agrees_with_trec_eval(candidates):
    scores, labels = map(np.array, zip(*candidates, strict=True))
    names = [f"{99 - place}" for place in range(len(scores))]  # trec_eval breaks ties by falling name
    judge = pytrec_eval.RelevanceEvaluator(
        {"q": dict(zip(names, map(int, labels), strict=True))}, {"map", "recip_rank", "P.1"}
    )
    theirs = judge.evaluate({"q": dict(zip(names, map(float, scores), strict=True))})["q"]
    expected = {"map": theirs["map"], "mrr": theirs["recip_rank"], "p_at_1": theirs["P_1"]}
    ours = score_ranking(labels[best_first(scores)])
    assert ours == pytest.approx({key: 100 * value for key, value in expected.items()})
