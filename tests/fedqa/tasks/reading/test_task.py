import json

import numpy as np
import pytest

from fedqa.config import Settings
from fedqa.data.dialogue import Answer, Dialogue, Turn
from fedqa.data.item import Shard
from fedqa.data.read import read_dialogues
from fedqa.experiment import load_settings
from fedqa.model.backbone import Backbone
from fedqa.selection.policies import POLICIES
from fedqa.tasks.reading.conversation import Heard
from fedqa.tasks.reading.hearsay import draw_history, step2_progress
from fedqa.tasks.reading.loss import batch_loss, make_example
from fedqa.tasks.reading.task import Reading
from fedqa.tasks.reading.windows import Query

GOLD, SAID = Answer("span", "cat", 4, 7), Answer("span", "dog", 14, 17)
TALK = Dialogue("d", "The cat saw a dog.", (Turn("1", "Who?", GOLD, ("cat",)),) * 2000)


@pytest.mark.parametrize(
    "history, progress, gold, said",
    [
        ("coqam", 0.9, 0.5, 0.5),
        ("robust-p", 0, 1, 0),
        ("robust-p", 0.75, 0.25, 0.75),
        ("confidence", 0.5, 0, 0.3),
    ],
)
def test_what_step_two_hears(history, progress, gold, said):
    policy = POLICIES[history]()
    heard = [(Heard.of(SAID), policy.trust(0.3, 0.5))] * 2000
    drawn = draw_history(TALK, heard, policy.gold_chance(progress), np.random.default_rng(0))
    assert [drawn.count(Heard.of(one)) / 2000 for one in (GOLD, SAID)] == pytest.approx(
        [gold, said], abs=0.03
    )


def test_step_two_progresses_as_long_as_step_one_lasted():
    settings = Settings(selection={"step2_round": 3})
    assert [step2_progress(settings, n) for n in range(2, 6)] == [None, (0, 0.5), (0.5, 1), (1, 1)]
    assert step2_progress(Settings(selection={"step2_round": 3, "train_history": "gold"}), 4) is None


@pytest.fixture(scope="module")
def loss_of(tiny_changes):
    settings = load_settings(changes=tiny_changes | {"history": "attentive", "precision": "fp32"})
    backbone = Backbone(settings)
    task = Reading(settings, backbone, Shard("one", (TALK,), (), ()))
    model = task.trainable(task.describe(0))

    def compute(queries, rewrite="", consistency=0):
        return batch_loss(
            backbone, model, [make_example(backbone, settings, queries, GOLD, None, rewrite)], consistency
        )

    compute.model = model
    return compute


def test_excord_adds_the_rewrites_loss_and_the_divergence_from_it(loss_of):
    asked = Query(TALK.passage, "Who did?", (("What was seen?", "dog"),))
    original, rewritten = loss_of([asked]), loss_of([Query(TALK.passage, "Who saw a dog?")])
    pairs = zip(original.log_chances, rewritten.log_chances, strict=True)
    divergence = sum((p.exp() * (p - q)).sum() for p, q in pairs) / 2
    assert divergence > 1e-3
    expected = original.loss + rewritten.loss + 5 * divergence
    assert loss_of([asked], "Who saw a dog?", 5).loss.item() == pytest.approx(expected.item(), rel=1e-4)


def test_attentive_mixes_one_pass_for_each_earlier_answer_and_learns_their_weights(loss_of):
    passes = Query(TALK.passage, "Who?", (("a", "dog"), ("b", ""), ("c", "yes"))).one_answer_each()
    assert [[answer for _, answer in one.history] for one in passes] == [
        ["", "", ""],
        ["dog", "", ""],
        ["", "", "yes"],
    ]
    mixed, mean = loss_of(passes), sum(loss_of([one]).log_chances[0].exp() for one in passes) / 3
    assert mixed.log_chances[0].exp().tolist() == pytest.approx(mean.tolist(), abs=1e-5)
    mixed.loss.backward()
    assert loss_of.model.parameters["head.attention"].grad.abs().max() > 0


QUESTION = {"question": "Who?", "rewrite": "Who sat?"}


@pytest.mark.parametrize(
    "record",
    [
        {"passage": "A cat sat.", "question": "Who?", "Rewrite": " Who sat?", "answer": "cat"},
        {"context": "A cat sat.", "qas": [QUESTION | {"id": "a_q#0", "answers": [{"text": "cat"}]}]},
        {
            "story": "A cat sat.",
            "questions": [{"input_text": "Who?", "rewrite": "Who sat?"}],
            "answers": [{"input_text": "cat"}],
        },
    ],
)
def test_a_rewrite_is_read(tmp_path, record):
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    assert read_dialogues(tmp_path / "a.jsonl", {}).dialogues[0].turns[0].rewrite == "Who sat?"
