import json

import numpy as np
import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import fedqa
from clients.training import train
from experiments.bench.rank import measure
from experiments.cli import main
from experiments.presets import resolve_settings
from fedqa.data.shards import load_shards
from fedqa.data.sources import sample_corpus
from fedqa.errors import InputError
from fedqa.files import read_json, read_json_lines
from fedqa.methods import METHODS
from fedqa.model.backbone import Backbone
from fedqa.payload import Payload
from fedqa.tasks.rank.task import Ranking
from fedqa.tasks.task import Step


@pytest.fixture(scope="module")
def finished(quick, finish, tmp_path_factory):
    folder = finish(
        tmp_path_factory.mktemp("rank") / "run",
        quick | {"patch.kind": "lora", "rounds": 1, "rank.fallback": False},
    )
    fedqa.export(folder, "library", folder.parent / "model", with_backbone=True)
    return folder, folder.parent / "model"


@pytest.mark.parametrize("method", [name for name in METHODS if name != "zero-shot"])
def test_every_method_lowers_the_loss(quick, method):
    settings = resolve_settings("rank", changes=quick | {"method": method, "train.epochs": 3})
    task = Ranking(settings, Backbone(settings), load_shards(settings.data, "rank")[0])
    model = task.trainable(task.describe(0))

    def loss():
        return task.batch(model, task.examples(1, None), Step(1, 0, np.random.default_rng(0))).loss.item()

    before, first = loss(), model.weights()
    train(model, task, 1, None, seed=0)
    changed = {name for name, array in model.weights().items() if not np.array_equal(array, first[name])}
    assert loss() < before
    assert {name.partition(".")[0] for name in changed} == set(METHODS[method](settings).parts)


def test_fedmatch_shares_the_backbone_alone_sends_no_text_and_resumes_to_the_same_bits(
    run, quick, results, tmp_path
):
    changes = quick | {"method": "fedmatch", "test_untrained": False}
    run("whole", **changes)
    sent = {name for _, _, reply in run.traffic for name in Payload.decode(reply).weights}
    assert {name.partition(".")[0] for name in sent} == {"backbone"}
    assert not any("LayerNorm" in name or "classifier" in name for name in sent)
    (row, _) = read_json_lines(tmp_path / "whole/clients/library/predictions.jsonl")
    assert not any(row[key].encode() in reply for key in ("question", "answer") for *_, reply in run.traffic)
    run("resumed", **changes | {"rounds": 1})
    run("resumed", **changes)
    assert results(tmp_path / "resumed").items() >= {
        (path, content) for path, content in results(tmp_path / "whole").items() if "clients" in path.parts
    }


@pytest.mark.parametrize("method", ["hyper", "fedmatch", "fedlora"])
def test_a_client_that_training_harms_answers_with_the_untrained_model(quick, method):
    settings = resolve_settings(changes=quick | {"method": method})
    task = Ranking(settings, Backbone(settings), load_shards(settings.data, "rank")[0])
    model = task.trainable(task.describe(0))
    fitted, score = task.validate(first := model.fixed(), 0, None)
    expected = task.test(first, task.finalise(first, 0, fitted)).rows
    train(model, task, 1, None, seed=0)
    assert task.validate(model.fixed(), 1, None)[0]["untrained_map"] == score, "if it missed round 0"
    for before, falls in ((0, False), (101, True)):
        fitted, score = task.validate(model.fixed(), 1, (0, {"untrained_map": before}))
        fitted = task.finalise(model.fixed(), 1, fitted)
        rows = task.test(model.fixed(), fitted).rows
        assert (score == before, rows == expected) == (falls, falls)
        assert list(fedqa.Ranker(model.fixed(), fitted).answer_all(task.shard.test)) == rows


def test_a_test_question_meets_the_whole_faq_beside_the_floor_and_the_untrained_model(finished):
    scores = read_json(finished[0] / "summary.json")["clients"]["library"]
    rows = read_json_lines(finished[0] / "clients/library/predictions.jsonl")
    assert [row["candidates"] for row in rows] == [24, 24]
    assert scores["map"] == pytest.approx(np.mean([100 / row["correct_ranks"][0] for row in rows]))
    assert {f"{side}_{key}" for side in ("floor", "untrained") for key in ("map", "mrr", "p_at_1")} < set(
        scores
    )
    assert scores["notes"]["Unanswerable questions made by withholding"] == 2


def test_the_exported_model_gives_the_runs_answers_in_any_order(finished, quick):
    ranker, shard = (
        fedqa.Ranker.load(finished[1]),
        load_shards(resolve_settings(changes=quick).data, "rank")[1],
    )
    rows = read_json_lines(finished[0] / "clients/library/predictions.jsonl")
    assert list(ranker.answer_all(shard.test)) == rows
    given = sorted(shard.test[0].candidates)
    verdict = ranker.rank(shard.test[0].text, given)
    best = verdict.candidates[0]
    assert (best.text, best.chance, given[best.place]) == (
        rows[0]["answer"],
        rows[0]["confidence"],
        best.text,
    )
    assert (verdict.answer is None) == rows[0]["none_of_these"]
    for question, candidates in ((" ", given), ("Why?", []), ("Why?", "one text"), ("Why?", ["a", None])):
        with pytest.raises(InputError):
            ranker.rank(question, candidates)


def test_stock_peft_gives_the_exported_scores(finished, quick):
    stock = PeftModel.from_pretrained(
        AutoModelForSequenceClassification.from_pretrained(quick["backbone"]), finished[1] / "adapter"
    )
    with torch.no_grad():
        logits = stock(
            **AutoTokenizer.from_pretrained(quick["backbone"])("Who?", "The vet", return_tensors="pt")
        ).logits
    (ours,) = fedqa.Ranker.load(finished[1]).rank("Who?", ["The vet"]).candidates
    assert ours.score == pytest.approx(logits.item(), abs=1e-5)


def test_a_threshold_of_ones_own_needs_no_training(finished):
    notes = fedqa.evaluate(finished[0], {"rank.threshold": 1})["clients"]["library"]["notes"]
    assert notes["Unanswerable questions given “none of these”, %"] == 100


def test_the_command_ranks_a_faqs_answers(finished, capsys):
    command = ["rank", str(finished[1]), str(sample_corpus("rank") / "payroll.jsonl"), "When is payday?"]
    assert main([*command, "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["candidates"]) == 24
    assert main(command) == 0 and capsys.readouterr().out.count("%  ") == 3


def test_the_command_names_the_rows_it_leaves_out_and_prints_no_control_character(finished, tmp_path, capsys):
    faq = tmp_path / "faq.csv"
    faq.write_text("question,answer\nWhy?,\n" + "".join(f",\x1b[2J answer {n}\n" for n in range(4)))
    assert main(["rank", str(finished[1]), str(faq), "Why?"]) == 0
    printed = capsys.readouterr()
    assert "[2J" in printed.out and "\x1b" not in printed.out
    assert "not ranked: the answer is empty (row 2)" in printed.err


def test_candidates_without_labels_get_no_score(finished, tmp_path, capsys):
    (tmp_path / "new.csv").write_text("question,answer\nWho?,Ann\nWho?,Bob\nWhy?,So\nWhy?,As")
    assert main(["predict", str(finished[1]), str(tmp_path / "new.csv")]) == 0
    assert capsys.readouterr().err.endswith("Answered 2 questions.\n")


def test_the_benchmark_gives_both_sides_the_same_pairs(quick):
    assert measure(resolve_settings(changes=quick))["pairs"] == {"train": 16, "evaluate": 24}
