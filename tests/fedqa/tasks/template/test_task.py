import json
import math

import pytest
import torch

import fedqa
from experiments.cli import main
from experiments.pooled_templates import pooled
from fedqa.data.item import Shard
from fedqa.data.sources import sample_corpus
from fedqa.data.template.question import Question
from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.graph.templates import merged_template
from fedqa.model.encoder import load_encoder
from fedqa.tasks.template.task import Templating


def questions(*numbers):
    return tuple(
        Question(str(place), f"Who is number {place}?", "ASK {}", merged_template(number))
        for place, number in enumerate(numbers)
    )


@pytest.fixture(scope="module")
def tree_changes(words):
    return {"task": "template", "backbone": "tree-lstm", "words": words, "threads": 1, "template.hidden": 32}


@pytest.fixture
def task_of(tree_changes):
    settings = load_settings(changes=tree_changes | {"template.own_prior": True})
    return lambda *splits: Templating(settings, load_encoder(settings), Shard("north", *splits))


def test_a_model_that_knows_only_its_prior_scores_the_floor(task_of):
    task = task_of(questions(2, 2, 2, 5, 9), questions(2, 5, 9), questions(2, 2, 5, 151, 9))
    model = task.trainable(task.describe(0))
    model.parameters["head.weight"].data.zero_()
    assert not [name for name in model.parameters if "prior" in name]
    assert task.validate(model.fixed(), 1, None)[1] == 50
    tested = task.test(model.fixed(), {"temperature": 0.5})
    for key, expected in {"accuracy": [100, 100, 0, 0, 0], "top_2": [100, 100, 100, 0, 0]}.items():
        assert [row[key] for row in tested.rows] == tested.floor[key] == expected
    assert [row["counted"] for row in tested.rows] == [True] * 4 + [False]
    assert list(tested.figures["notes"].values()) == [40, 1]
    assert tested.rows[0]["confidence"] == pytest.approx(4**2 / (4**2 + 2**2 + 13))


def test_the_rates_decay_by_round(task_of):
    task, weight = task_of((), (), ()), torch.zeros(1)
    (group,) = task.optimiser([{"params": [weight], "lr": 1.0}], 3).param_groups
    assert math.isclose(group["lr"], task.settings.template.decay**2)


def test_a_client_whose_questions_fit_no_template_is_refused(task_of):
    with pytest.raises(InputError, match="'north' has no training question whose query fits"):
        task_of(questions(9), questions(2), questions(2)).describe(0)


def test_a_qa_head_is_no_head_for_templates(tiny_changes):
    assert not load_encoder(load_settings(changes=tiny_changes | {"task": "template"})).has_head


@pytest.fixture(scope="module")
def trained(tree_changes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    changes = {"method": "central", "rounds": 1, "train.epochs": 25, "train.learning_rate": 0.01}
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("strategies.loop.write_run_report", lambda folder: None)
        fedqa.run(out=folder / "run", set=tree_changes | changes)
    fedqa.export(folder / "run", "films", folder / "model")
    return folder


def test_the_tree_lstm_learns_the_sample(trained):
    dealt, films = pooled(trained / "run", [sample_corpus("template") / "films.jsonl"]).values()
    assert (dealt["questions"], films["questions"]) == (48, 80)
    assert 60 < dealt["accuracy"] <= dealt["top_2"]


def test_ask_prints_the_answer_with_its_query(trained, capsys):
    ask = ["ask", str(trained / "model"), "--graph", "sample"]
    assert main([*ask, "How many films were directed by Mira Solvang?"]) == 0
    assert capsys.readouterr().out.startswith("3\n\nQuery:    SELECT (COUNT(DISTINCT ?uri) AS ?count) WHERE")
    assert main([*ask, "Who is the director of Winter Ferry?", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["answers"], answer["values"]) == (
        ["Teodor Quill"],
        ["https://example.org/isles/Teodor_Quill"],
    )
    assert main([*ask, "Who is the assistant director of Winter Ferry?"]) == 0
    assert capsys.readouterr().out.startswith("Only a guess, as the query ignores these words: assistant\n")
    assert main([*ask, "Who is the director of Casablanca?"]) == 0
    assert capsys.readouterr().out.startswith("No answer")
    assert [main([*ask, question]) for question in (" ", "o" * 1001, "Who is \udcff?")] == [2, 2, 2]


def test_a_label_cannot_steer_the_terminal(trained, tmp_path, capsys):
    (tmp_path / "g.ttl").write_text('<Winter_Ferry> <director> "\\u001B[2JAnn" .')
    question = "Who is the director of Winter Ferry?"
    assert main(["ask", str(trained / "model"), question, "--graph", str(tmp_path / "g.ttl")]) == 0
    assert capsys.readouterr().out.startswith(" [2JAnn\n")
