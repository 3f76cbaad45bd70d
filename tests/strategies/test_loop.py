"""Whole runs on the local engine, seen from the seam."""

import csv
import json

import numpy as np
import pytest
from filelock import FileLock

from fedqa.data.shards import load_shards
from fedqa.errors import InputError, RunError
from fedqa.experiment import load_settings
from fedqa.payload import Payload
from fedqa.report.findings import findings
from fedqa.report.results import Summary
from fedqa.selection.policies import POLICIES

WHOLE = {"compression.bits": 32}


def leaves(value):
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from leaves(inner)
    else:
        yield value


def test_a_client_sends_only_the_hypernetwork_counts_and_aggregate_scores(run, tiny_changes):
    run(**WHOLE)
    tensors, keys = set(), set()
    for client, _, content in run.traffic[1:]:
        reply = Payload.decode(content)
        tensors |= reply.weights.keys()
        keys |= reply.fields.keys()
        texts = {leaf for leaf in leaves(reply.fields) if isinstance(leaf, str)}
        assert texts == {client, reply.fields["code"]}
        assert len(list(leaves(reply.fields))) < 100
    assert keys == {"client", "code", "round", "score", "scores", "trainable"}
    assert tensors == {
        f"hyper.{name}"
        for name in ("up.F", "up.S", "W_label", "W_context", "W_head", "layer_embedding", "gate")
    }
    wire = b"".join(request + reply for _, request, reply in run.traffic)
    for shard in load_shards(load_settings(changes=tiny_changes).data):
        for dialogue in (*shard.train, *shard.val, *shard.test):
            assert not any(
                text[:20].encode() in wire for text in (dialogue.passage, dialogue.turns[0].question)
            )


def test_the_ledger_holds_the_length_of_every_message(run, tmp_path):
    summary = run()
    with (tmp_path / "run" / "ledger.csv").open() as file:
        rows = [(row["client"], int(row["bytes"])) for row in csv.DictReader(file)]
    assert rows == [(client, len(content)) for client, *both in run.traffic[1:] for content in both]
    assert summary["bytes_up"] + summary["bytes_down"] == summary["rounds"][-1]["bytes"]
    assert summary["rounds"][-1]["bytes"] + summary["bytes_other"] == sum(size for _, size in rows)


@pytest.mark.parametrize("share, sampled", [(1, 3), (0.67, 2), (0.01, 1)])
def test_models_follow_the_formula_of_a_star(run, share, sampled):
    summary = run(client_share=share, rounds=3)
    assert [point["models"] for point in summary["rounds"]] == [2 * r * sampled + 3 for r in range(4)]


def test_the_target_is_the_first_round_that_reaches_it(run):
    def scripted(client, request, content):
        reply = Payload.decode(content)
        score = {"score": [10, 50, 40, 60][request.fields.get("round", 0)]}
        return Payload(reply.fields | score, reply.weights).encode()

    summary = run(tamper=scripted, rounds=3, target=45)
    assert summary["target"] == {"value": 45, "round": 1, "bytes": summary["rounds"][1]["bytes"], "models": 9}
    assert summary["best_round"] == 3
    assert run(rounds=3, target=61)["target"] == {"value": 61, "round": None, "bytes": None, "models": None}


@pytest.mark.parametrize("weighting", ["turns", "equal"])
def test_the_server_sends_on_the_weighted_mean(run, weighting):
    skewed = {"data.max_train": None, "data.partition": "iid", "data.client_count": 3, "data.size_skew": 1}
    summary = run(rounds=1, weighting=weighting, **skewed, **WHOLE)
    first, second = run.traffic[4:7], run.traffic[7:10]
    turns = [summary["clients"][client]["turns"]["train"] for client, *_ in first]
    assert len(set(turns)) > 1
    updates = [Payload.decode(reply).weights["hyper.gate"] for *_, reply in first]
    expected = np.average(updates, axis=0, weights=turns if weighting == "turns" else None)
    for _, request, _ in second:
        np.testing.assert_allclose(Payload.decode(request).weights["hyper.gate"], expected, rtol=1e-5)


@pytest.mark.parametrize("method, rounds", [("local", 3), ("zero-shot", 1)])
def test_the_methods_that_share_nothing_send_no_tensor(run, method, rounds):
    summary = run(method=method)
    assert not any(Payload.decode(content).weights for _, *both in run.traffic for content in both)
    assert (summary["bytes_up"], summary["bytes_down"], len(summary["rounds"])) == (0, 0, rounds)


def test_the_untrained_score_is_that_of_zero_shot(run):
    assert run()["macro_untrained_f1"] == run("zero", method="zero-shot")["macro_f1"]


def test_without_a_qa_head_the_head_is_shared_and_there_is_no_untrained_score(run, backbone_of):
    headless = str(backbone_of("bert", head=False))
    summary = run(backbone=headless)
    assert "head.span_weight" in Payload.decode(run.traffic[4][2]).weights
    assert summary["macro_untrained_f1"] is None and summary["best_round"] > 0
    with pytest.raises(InputError, match="no QA head"):
        run("zero", backbone=headless, method="zero-shot")


@pytest.mark.parametrize("history", POLICIES)
def test_step_two_never_sees_gold_history_unless_asked(run, tmp_path, history):
    assert run(history=history)["history"] == history
    assert len(list(tmp_path.glob("run/clients/*/state/hearsay-2.json"))) == (0 if history == "gold" else 3)


@pytest.mark.parametrize("stop", [2, 5, 8, 12, 15])
def test_a_run_that_broke_after_any_reply_ends_as_an_unbroken_one(run, tmp_path, results, stop):
    def breaking(client, request, reply):
        if len(run.traffic) > stop:
            raise KeyboardInterrupt
        return reply

    with pytest.raises(KeyboardInterrupt):
        run("broken", tamper=breaking, client_share=0.67)
    assert run("broken", client_share=0.67) == run("whole", client_share=0.67, **{"cache.gigabytes": 0})
    assert results(tmp_path / "broken") == results(tmp_path / "whole")


def test_a_broken_extension_leaves_the_finished_run_whole(run, tmp_path):
    def rising(client, request, content):
        reply, number = Payload.decode(content), request.fields.get("round", 0)
        if number == 4:
            raise KeyboardInterrupt
        return Payload(reply.fields | {"score": number}, reply.weights).encode()

    assert run(tamper=rising, rounds=1)["best_round"] == 1
    with pytest.raises(KeyboardInterrupt):
        run(tamper=rising, rounds=4)
    assert (tmp_path / "run/server/weights-1.bin").exists()


def test_more_rounds_extend_a_finished_run(run, tmp_path, results):
    run("extended")
    extended = run("extended", rounds=3)
    assert extended | {"extended": None} == run("whole", rounds=3, **{"selection.step2_round": 2})
    assert (
        "stayed at round 2; a fresh run would begin it in round 3"
        in findings(Summary(**extended))["Schedule"]
    )
    assert results(tmp_path / "extended") == results(tmp_path / "whole")
    with pytest.raises(InputError, match="already holds 3 rounds"):
        run("extended")


@pytest.mark.parametrize(
    "change, cause", [({"seed": 1}, "seed=0, not 1"), ({"data.max_val": 2}, "max_val=1, not 2")]
)
def test_other_settings_are_refused_and_change_nothing(run, tmp_path, change, cause):
    run()
    before = {path: path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file()}
    with pytest.raises(InputError, match=cause):
        run(**change)
    assert {path: path.read_bytes() for path in before} == before


def test_other_data_is_refused(run, tmp_path):
    rows = [{"passage": f"Cat {n} sat.", "question": "Who sat?", "answer": f"Cat {n}"} for n in range(9)]
    data = tmp_path / "cats.jsonl"
    data.write_text("\n".join(map(json.dumps, rows)))
    run(**{"data.paths": [str(data)]})
    data.write_text(data.read_text().replace("sat", "ran"))
    with pytest.raises(InputError, match="other data"):
        run(**{"data.paths": [str(data)]})


def test_a_folder_of_other_files_or_in_use_is_refused(run, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "report.html").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        run("notes")
    with FileLock(tmp_path / "run" / ".lock"), pytest.raises(InputError, match="another process"):
        run()


def test_a_failing_client_is_named_its_text_stays_with_it_and_rounds_are_kept(run, tmp_path, monkeypatch):
    def fail(read, settings, calibration, dialogues):
        raise ValueError("a secret sentence")

    with (
        monkeypatch.context() as patched,
        pytest.raises(RunError, match="'helpdesk' failed: ValueError") as caught,
    ):
        patched.setattr("fedqa.tasks.reading.task.predicted_hearsay", fail)
        run()
    assert "secret" not in str(caught.value)
    assert "a secret sentence" in (tmp_path / "run/clients/helpdesk/error.txt").read_text()
    run()
    assert Payload.decode(run.traffic[1][1]).fields["round"] == 1
