"""From a finished run to answers: export, Reader, predict, chat and join."""

import io
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

import fedqa
from experiments.cli import main
from fedqa.data.read import read_dialogues
from fedqa.data.sources import SAMPLE_CORPUS as SAMPLE
from fedqa.files import read_json, read_json_lines
from fedqa.model.encoder import TOKEN_BUDGETS
from fedqa.tasks.reading.windows import Query

VET = SAMPLE / "vet.json"
DIALOGUES = read_dialogues(VET).dialogues


@pytest.fixture(scope="module")
def run(finish, tiny_changes, tmp_path_factory):
    return finish(tmp_path_factory.mktemp("run"), tiny_changes)


@pytest.fixture(scope="module")
def model(run, tmp_path_factory):
    return fedqa.export(run, "vet", tmp_path_factory.mktemp("model"))


def without_place(rows):
    return {(row["dialogue"], row["turn"]): row | {"passage": None} for row in rows}


def test_a_new_process_gives_the_runs_test_predictions(run, model):
    command = [sys.executable, "-m", "experiments.cli", "predict", model, VET]
    output = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    tested = without_place(read_json_lines(run / "clients/vet/predictions.jsonl"))
    assert len(tested) > 8
    assert tested.items() <= without_place(map(json.loads, output.splitlines())).items()


def test_asking_turn_by_turn_equals_answering_in_bulk(model):
    """So no later turn bears on an answer."""
    reader = fedqa.Reader.load(model)
    rows = iter(reader.answer_all(DIALOGUES))
    for dialogue in DIALOGUES:
        conversation = reader.conversation(dialogue.passage)
        for answer, row in zip(
            [conversation.ask(turn.question) for turn in dialogue.turns], rows, strict=False
        ):
            assert (answer.text, answer.confidence, answer.kept) == (
                row["answer"],
                row["confidence"],
                row["kept"],
            )
            assert answer.kind != "span" or dialogue.passage[answer.start : answer.end] == answer.text


@pytest.mark.parametrize("window", [512, 64])
def test_sharing_a_pass_as_on_a_gpu_changes_no_answer(model, monkeypatch, window):
    reader = fedqa.Reader.load(model, precision="fp32")
    reading = reader.model.settings.reading.model_copy(update={"window": window})
    reader.model = replace(
        reader.model, settings=reader.model.settings.model_copy(update={"reading": reading})
    )
    alone = list(reader.answer_all(DIALOGUES[:5]))
    monkeypatch.setitem(TOKEN_BUDGETS, "cpu", 700)
    for together, row in zip(reader.answer_all(DIALOGUES[:5]), alone, strict=True):
        assert together["answer"] == row["answer"]
        assert together["confidence"] == pytest.approx(row["confidence"], abs=1e-4)


def test_gold_answers_never_reach_the_model(finish, tiny_changes, tmp_path):
    finish(tmp_path / "run", tiny_changes | {"history": "gold", "rounds": 1})
    reader = fedqa.Reader.load(fedqa.export(tmp_path / "run", "vet", tmp_path / "model"))
    bare = replace(DIALOGUES[0], turns=tuple(replace(turn, answer=None) for turn in DIALOGUES[0].turns))
    assert list(reader.answer_all([bare])) == list(reader.answer_all(DIALOGUES[:1]))


def test_the_folder_holds_no_text_of_the_data_and_its_card_has_the_score(run, model):
    assert {path.name for path in model.iterdir()} == {"model.json", "model.safetensors", "README.md"}
    content = b"".join(path.read_bytes() for path in model.iterdir())
    assert not any(dialogue.passage[:20].encode() in content for dialogue in DIALOGUES)
    f1 = read_json(run / "summary.json")["clients"]["vet"]["f1"]
    assert f"| F1 | {f1:.1f} |" in (model / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("family", ["roberta", "distilbert", "modernbert", "deberta-v2"])
def test_stock_peft_gives_the_same_logits(finish, tiny_changes, backbone_of, tmp_path, family):
    backbone = backbone_of(family)
    finish(tmp_path / "run", tiny_changes | {"backbone": backbone, "patch.kind": "lora", "rounds": 1})
    model = fedqa.export(tmp_path / "run", "vet", tmp_path / "model")
    question, passage = "Who came in?", " ".join(DIALOGUES[0].passage.split())
    reading = fedqa.Reader.load(model, precision="fp32").model
    reading.head.cue_weight.zero_()  # the cues are added to the logits, outside the adapter
    (evidence,) = reading.read([Query(passage, question)])
    ours = torch.from_numpy(evidence.logits[0, :, 3:])

    def logits(stock):
        output = stock(
            **AutoTokenizer.from_pretrained(backbone)(question, " " + passage, return_tensors="pt")
        )
        return torch.cat([output.start_logits, output.end_logits])[:, -1 - ours.shape[1] : -1]

    base = AutoModelForQuestionAnswering.from_pretrained(backbone)
    assert (logits(base) - ours).abs().max() > 0.01
    torch.testing.assert_close(
        logits(PeftModel.from_pretrained(base, model / "adapter")), ours, atol=1e-4, rtol=0
    )


def test_with_its_backbone_the_folder_stands_alone(finish, tiny_changes, tiny_backbone, tmp_path):
    backbone = shutil.copytree(tiny_backbone, tmp_path / "backbone")
    finish(tmp_path / "run", tiny_changes | {"backbone": backbone, "rounds": 1})
    light = fedqa.export(tmp_path / "run", "vet", tmp_path / "light")
    whole = fedqa.export(tmp_path / "run", "vet", tmp_path / "whole", with_backbone=True)
    expected = list(fedqa.Reader.load(light).answer_all(DIALOGUES[:1]))
    (backbone / "config.json").write_text((backbone / "config.json").read_text() + " ")
    with pytest.raises(fedqa.InputError, match="have changed"):
        fedqa.Reader.load(light)
    shutil.rmtree(backbone)
    assert list(fedqa.Reader.load(whole).answer_all(DIALOGUES[:1])) == expected


def test_predict_takes_questions_alone_and_writes_a_submission(model, tmp_path, capsys):
    (tmp_path / "ask.csv").write_text(
        "context,question,answer\n" + "The cat sat.,Who sat?,\n" + "The dog ran.,Who ran?,\n" * 4 + ",Why?,\n"
    )
    assert main(["predict", str(model), str(tmp_path / "ask.csv")]) == 0
    output = capsys.readouterr()
    assert "not answered: there is no passage (row 7)" in output.err
    rows = [json.loads(line) for line in output.out.splitlines()]
    assert [row["question"] for row in rows] == ["Who sat?", *["Who ran?"] * 4] and "f1" not in rows[0]
    assert (
        main(["predict", str(model), str(VET), "--format", "submission", "--out", str(tmp_path / "s.json")])
        == 0
    )
    reported = capsys.readouterr().err
    assert main(["score", str(VET), str(tmp_path / "s.json"), "--json"]) == 0
    assert f"F1 {json.loads(capsys.readouterr().out)['f1']:.1f} " in reported


def test_chat_shows_the_answer_in_its_passage_as_plain_text(model, tmp_path, capsys, monkeypatch):
    (tmp_path / "note.txt").write_text("A [bold]cat\x1b[2J sat\nhere.", encoding="utf-16")
    answer = replace(
        fedqa.Reader.load(model).conversation("a").ask("b"), kind="span", text="sat", start=16, end=19
    )
    monkeypatch.setattr("fedqa.reader.Conversation.ask", lambda *_: answer)
    monkeypatch.setattr("sys.stdin", io.StringIO("What did it do?\n"))
    assert main(["chat", str(model), str(tmp_path / "note.txt")]) == 0
    assert "A [bold]cat [2J [sat] here." in capsys.readouterr().out


def test_a_newcomer_gets_its_own_patch_from_the_servers_files_alone(run, model, tmp_path, monkeypatch):
    public = shutil.copytree(run, tmp_path / "public", ignore=shutil.ignore_patterns("clients"))
    rising = iter(range(100))
    monkeypatch.setattr("fedqa.tasks.reading.task.mean_f1", lambda turns: next(rising))
    scores = fedqa.join(public, SAMPLE / "tales.json", tmp_path / "new", set={"cache.gigabytes": 0})
    assert (scores["name"], scores["round"]) == ("tales", 3)
    new, old = (fedqa.Reader.load(folder).model for folder in (tmp_path / "new", model))
    assert new.patch.up.any() and not torch.equal(new.patch.up, old.patch.up)
    assert not torch.equal(new.head.span_weight, new.backbone.head_start["weight"])


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("export {run} vets --out {new}", "no client 'vets'; it has vet"),
        ("export {new} vet --out {new}", "holds no finished run"),
        ("export {run} vet --out {model}", "is in use"),
        ("predict {run} {vet}", "`fedqa export` makes one"),
        ("predict {model} {vet} --out {vet}", "name another file"),
        ("chat {model} missing.txt", "no such file"),
        ("chat {model} política.docx", "no such file"),
        ("join {run} --data {sample} --out {new}", "say which one joins"),
        ("join {run} --data {vet} --out {new} --set patch.rank=2", "cannot change it"),
    ],
)
def test_misuse_gives_one_message(run, model, tmp_path, capsys, arguments, message):
    vet = shutil.copy(VET, tmp_path)
    places = {"run": run, "model": model, "new": tmp_path / "new", "vet": vet, "sample": SAMPLE}
    assert main([word.format(**places) for word in arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "new").exists()
