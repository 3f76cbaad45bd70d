"""Selection and fitting, on a scripted model."""

import json
from dataclasses import replace

import numpy as np
import pytest
from transformers import AutoTokenizer

from fedqa.config import Settings
from fedqa.data.dialogue import Answer, Dialogue, Turn
from fedqa.experiment import load_settings
from fedqa.model.tokenizer import SubwordTokenizer
from fedqa.tasks.reading.conversation import Heard, converse
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Evidence, best_spans, remember
from fedqa.tasks.reading.fitting import calibrate, choose_threshold, mean_f1
from fedqa.tasks.reading.hearsay import hearsay_from_json, predicted_hearsay
from fedqa.tasks.reading.marks import Mark
from fedqa.tasks.reading.passage import tokenize_passage

TEXT = "The cat saw a dog."
HALF = Calibration(polar=True, median_trust=0.5, threshold_offset=0)


@pytest.fixture
def scripted(tiny_backbone):
    """A model from a function of the query to (a word or an outcome, its logit)."""
    tokenizer = SubwordTokenizer(AutoTokenizer.from_pretrained(tiny_backbone), 512)

    def make(script):
        def read(queries):
            read.seen += queries
            return [evidence(query) for query in queries]

        def evidence(query):
            passage, (word, logit) = tokenize_passage(tokenizer, query.passage), script(query)
            logits = np.full((11, 2, 3 + len(passage)), -1, dtype=np.float32)
            logits[..., 0] = 0
            if isinstance(word, int):
                logits[..., word] = logit
            else:
                start = query.passage.index(word)
                logits[:, (0, 1), np.add(3, passage.tokens_of(start, start + len(word)))] = logit
            return Evidence(passage, logits, best_spans(passage, logits[0, :, 3:]))

        read.seen = []
        return read

    return make


def dialogue(*turns, text=TEXT):
    return Dialogue("d", text, tuple(Turn(q, q, Answer("span", gold), (gold,)) for q, gold in turns))


@pytest.mark.parametrize(
    "history, heard",
    [(name, ["cat", ""]) for name in ("combined", "confidence", "uncertainty")]
    + [("soft", ["cat", "dog"]), ("all", ["cat", "dog"]), ("none", ["", ""]), ("gold", ["saw", "The"])],
)
def test_a_rejected_answer_leaves_the_history_and_its_question_stays(scripted, history, heard):
    read = scripted(lambda query: ("cat", 20) if query.question == "sure" else ("dog", 0.1))
    talk = dialogue(("sure", "saw"), ("unsure", "The"), ("last", "dog"))
    turns = list(converse(read, Settings(history=history), HALF, [talk]))
    assert [turn.prediction.text for turn in turns] == ["cat", "dog", "dog"]
    assert [query.history for query in read.seen] == [(), (("sure", heard[0]),), (("unsure", heard[1]),)]


def test_the_marks_are_the_spans_that_were_kept(scripted):
    script = {"a": ("cat", 20), "b": (1, 20), "c": ("dog", 0.1), "d": ("dog", 20)}
    read = scripted(lambda query: script[query.question])
    list(converse(read, Settings(history="combined"), HALF, [dialogue(*((one, "x") for one in "abcda"))]))
    assert read.seen[-1].marks == (Mark.of_span(4, 7), None, None, Mark.of_span(14, 17))


def test_soft_marks_a_sure_answer_alone_and_spreads_a_doubtful_one(scripted):
    read = scripted(lambda query: ("cat", 20) if query.question == "sure" else ("dog", 0.1))
    talk = dialogue(("sure", "saw"), ("unsure", "The"), ("last", "dog"))
    tokens = len(next(converse(read, Settings(history="soft"), HALF, [talk])).evidence.passage)
    sure, unsure = read.seen[-1].marks
    assert sure == Mark.of_span(4, 7)
    assert unsure.starts[0] == (14, pytest.approx(1 / (1 + (tokens - 1) * np.exp(-1.1)), abs=1e-3))
    hearsay = predicted_hearsay(read, Settings(history="soft"), HALF, [talk])
    assert hearsay == [[(Heard("cat", sure), 1), (Heard("dog", unsure), 1)]]
    assert hearsay_from_json(json.loads(json.dumps(hearsay))) == hearsay


@pytest.mark.parametrize(
    "changes, marks",
    [
        ({}, True),
        ({"history": "combined"}, False),
        ({"history": "gold", "selection.train_history": "soft"}, True),
        ({"selection.train_history": "all"}, True),
    ],
)
def test_only_a_model_that_trains_or_answers_under_soft_marks_by_default(changes, marks):
    assert load_settings(changes=changes).selection.mark == marks


def test_step_two_hears_predictions_as_often_as_it_trusts_them(scripted):
    read = scripted(lambda query: ("cat", 20) if query.question == "sure" else ("dog", 0.1))
    talks = [dialogue(("sure", "saw"), ("unsure", "The"), ("last", "dog")), dialogue(("alone", "cat"))]
    (sure, unsure), alone = predicted_hearsay(read, Settings(history="confidence"), HALF, talks)
    assert sure == (Heard("cat", Mark.of_span(4, 7)), pytest.approx(1)) and alone == []
    assert unsure[0].text == "dog" and 0.1 < unsure[1] < 0.4


@pytest.mark.parametrize(
    "polar, outcome, kind", [(True, 1, "yes"), (True, 2, "no"), (False, 1, "unanswerable")]
)
def test_yes_and_no_are_answers_only_where_training_had_them(scripted, polar, outcome, kind):
    (turn,) = converse(
        scripted(lambda _: (outcome, 5)), Settings(), Calibration(polar), [dialogue(("q", "x"))]
    )
    assert (turn.prediction.kind, turn.prediction.start) == (kind, None)


def test_it_abstains_where_no_span_exists(scripted):
    start = Calibration(polar=False, no_answer_bias=-20)
    (turn,) = converse(scripted(lambda _: (0, -9)), Settings(), start, [dialogue(("q", "x"), text=" ")])
    assert turn.prediction.kind == "unanswerable"


def test_the_no_answer_threshold_is_fitted_between_the_two_kinds(scripted):
    read = scripted(lambda query: ("cat", 8 if query.question == "has" else 4))
    talks = [dialogue(("has", "cat")), dialogue(("lacks", ""))] * 5
    fitted = calibrate(read, Settings(), HALF, talks)
    assert 4 < fitted.no_answer_bias < 8
    assert [mean_f1(list(converse(read, Settings(), used, talks))) for used in (HALF, fitted)] == [50, 100]


def test_the_threshold_rises_when_a_doubtful_answer_misleads_and_no_query_is_read_twice(scripted):
    def script(query):
        if not query.history:
            return "dog", 2
        return ("saw" if query.history[0][1] else "cat"), 20

    model, settings = scripted(script), Settings(history="confidence")
    read, talks = remember(model), [dialogue(("first", "The"), ("second", "cat"))]
    doubt = next(converse(read, settings, HALF, talks)).prediction.confidence
    chosen = choose_threshold(read, settings, replace(HALF, median_trust=doubt - 0.05), talks)
    assert chosen.threshold_offset == 0.125
    assert len(model.seen) == len(set(model.seen)) == 3
