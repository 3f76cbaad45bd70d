"""What every task and backbone must do in the same federation."""

import json
import re
from dataclasses import asdict
from types import SimpleNamespace

import pytest

import fedqa
from clients.node import Node
from experiments.cli import main
from experiments.engines.local import send_to
from fedqa.data.shards import load_shards
from fedqa.data.sources import sample_corpus
from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.files import read_json, read_json_lines
from fedqa.payload import Payload
from fedqa.systems import SCRATCH, SYSTEMS
from strategies.loop import federate

CASES = {
    "reading": {"task": "reading", "selection.masks": 2, "data.max_train": 1},
    "rank": {"task": "rank", "rank.pair_tokens": 24},
    "template": {"task": "template", "data.max_train": 8},
    "tree-lstm": {"task": "template", "backbone": "tree-lstm", "template.hidden": 8, "data.max_train": 8},
    "bidaf": {"task": "reading", "backbone": "bidaf", "bidaf.hidden": 4, "selection.masks": 2}
    | {"data.max_train": 1},
}


class Stopped(BaseException):
    pass


@pytest.fixture(scope="module", autouse=True)
def _no_plots():
    """Drawing takes longer than these runs, and has tests of its own."""
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("fedqa.report.run.write_plots", lambda *_: {"clients": ""})
        patched.setattr("fedqa.report.comparison.report.write_plots", lambda *_: {"scores": ""})
        yield


@pytest.fixture(scope="module", params=CASES)
def case(request, tiny_changes, words, tmp_path_factory):
    """A finished run of two clients, with its traffic and its first client's exported model."""
    own, root = CASES[request.param], tmp_path_factory.mktemp(request.param)
    files = [path for path in sorted(sample_corpus(own["task"]).iterdir()) if path.suffix != ".md"][:2]
    changes = tiny_changes | {"words": words, "data.paths": list(map(str, files))} | own
    traffic = run_into(root / "run", changes)
    client = files[0].stem
    return SimpleNamespace(
        system=SYSTEMS[own["task"]],
        changes=changes,
        file=files[0],
        run=root / "run",
        traffic=traffic,
        rows=read_json_lines(root / "run" / "clients" / client / "predictions.jsonl"),
        model=fedqa.export(root / "run", client, root / "model"),
    )


def run_into(folder, changes, stop_at=None):
    """Returns the messages. The last round is the one tested, whatever a random backbone scores in it."""
    settings, traffic = load_settings(changes=changes), []
    deliver = send_to(Node(settings, folder))

    def send(requests):
        for client, request in requests:
            (reply,) = deliver([(client, request)])
            if Payload.decode(request).fields.get("round", -1) == stop_at:
                raise Stopped
            traffic.extend((request, reply))
            yield reply

    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("strategies.loop.Server._best", lambda server: max(0, len(server.rounds) - 1))
        federate(send, settings, folder)
    return traffic


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


def test_a_run_reports_the_scores_of_its_task(case):
    summary, system = read_json(case.run / "summary.json"), case.system
    client, counted = summary["clients"][case.file.stem], [row for row in case.rows if row["counted"]]
    assert {"dialogue", "id", "question", "answer", "references", "confidence"} <= case.rows[0].keys()
    for key in system.scores:
        assert client[key] == pytest.approx(sum(row[key] for row in counted) / len(counted))
    scores = [client[system.key] for client in summary["clients"].values()]
    assert summary[f"macro_{system.key}"] == pytest.approx(sum(scores) / 2)
    for page in (case.run / "report.html", case.run / "clients" / case.file.stem / "report.html"):
        text = page.read_text(encoding="utf-8")
        assert system.meaning in text
        assert ("history" in text) == ("unanswerable" in text) == (system.name == "reading")


def test_a_resumed_run_equals_an_unbroken_one(case, results, tmp_path):
    with pytest.raises(Stopped):
        run_into(tmp_path, case.changes, stop_at=1)
    run_into(tmp_path, case.changes)
    assert results(tmp_path) == results(case.run)


def test_no_text_of_a_client_reaches_the_server(case):
    settings = load_settings(changes=case.changes)
    items = [item for shard in load_shards(settings.data, settings.task) for item in shard.items]
    texts = set(texts_in([asdict(item) | {"fields": None, "template": None} for item in items]))
    # Up to a character that JSON or HTML would spell otherwise.
    starts = {re.match(r"[\w ,]*", text, re.ASCII)[0][:60].encode() for text in texts}
    private = {start for start in starts if len(start) > 15}
    files = (path for path in case.run.rglob("*") if path.is_file())
    public = [path.read_bytes() for path in files if path.relative_to(case.run).parts[0] != "clients"]
    public += [*case.traffic, *(path.read_bytes() for path in case.model.rglob("*.*"))]
    assert private and not [text for text in private if any(text in content for content in public)]


def test_an_exported_model_gives_the_answers_of_its_run(case, capsys):
    assert main(["predict", str(case.model), str(case.file), "--device", "cpu"]) == 0
    printed = capsys.readouterr()
    answered = {(row["dialogue"], row["id"]): row for row in map(json.loads, printed.out.splitlines())}
    for tested in case.rows:
        row = answered[tested["dialogue"], tested["id"]]
        assert (row["answer"], row[case.system.key]) == (tested["answer"], tested[case.system.key])
        assert row["confidence"] == pytest.approx(tested["confidence"], abs=1e-4)
    assert case.system.label.lower() in printed.err.lower()


def test_a_comparison_pairs_the_default_method_with_its_baselines(case, tmp_path):
    comparison, key = fedqa.compare(out=tmp_path, set=case.changes | {"rounds": 1}), case.system.key
    lead, alone, *_ = comparison["variants"]
    assert (lead["method"], alone["method"]) == (load_settings(changes=case.changes).method, "local")
    run = read_json(tmp_path / lead["runs"][0] / "summary.json")
    assert [lead[one] for one in (key, f"floor_{key}")] == pytest.approx(
        [run[f"macro_{key}"], run[f"macro_floor_{key}"]]
    )
    assert alone["reference_gain"]["difference"] == pytest.approx(lead[key] - alone[key], abs=1e-6)
    written = (tmp_path / "comparison.json").read_text()
    assert main(["report", str(tmp_path)]) == 0
    assert (tmp_path / "comparison.json").read_text() == written
    assert ("F1" in (tmp_path / "report.html").read_text(encoding="utf-8")) == (key == "f1")


def test_a_newcomer_joins_and_a_run_is_evaluated_again(case, tmp_path):
    key, small = case.system.key, {"rounds": 1, "cache.gigabytes": 0, "threads": 1, "data.max_train": 2}
    assert 0 <= fedqa.join(case.run, case.file, tmp_path / "new", set=small)[key] <= 100
    assert fedqa.evaluate(case.run)[f"macro_{key}"] == read_json(case.run / "summary.json")[f"macro_{key}"]


def test_what_is_only_for_reading_refuses_other_tasks(case, capsys):
    commands = {
        "chat {model} Hello.": "`fedqa predict MODEL FILE`",
        "predict {model} {file} --format submission": "leave it out",
        "evaluate {run} --analyses": "`fedqa evaluate` can --set",
        "score {file} {run}/clients/{file.stem}/predictions.jsonl": "`fedqa predict MODEL GOLD`",
        "run --set task={system.name} --set selection.precision=0.9": "selection.precision",
        "bench --set task={system.name}": "`fedqa compare`",
    }
    for command, advice in commands.items() if case.system.name != "reading" else ():
        assert main([word.format(**vars(case)) for word in command.split()]) == 2
        message = capsys.readouterr().err
        assert "only for task=reading" in message and advice in message


@pytest.mark.parametrize("task", ["rank", "template"])
def test_data_of_another_task_is_checked_once_the_task_is_named(task, capsys):
    assert main(["data", "check", str(sample_corpus(task))]) == 2
    assert f"add --set task={task}" in capsys.readouterr().err
    assert (
        main(["data", "check", str(sample_corpus(task)), "--set", f"task={task}", "--set", "threads=1"]) == 0
    )
    text = capsys.readouterr().out
    assert "test questions" in text and not re.search("passage|turn|dialogue", text)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        *(
            ({"task": task, "backbone": name}, f"backbone={name} cannot do task={task}")
            for name, scratch in SCRATCH.items()
            for task in SYSTEMS
            if task != scratch.task
        ),
        ({"backbone": "bidaf", "method": "hyper"}, "method=hyper cannot train it"),
        ({"task": "template", "backbone": "tree-lstm", "method": "zero-shot"}, "is not pretrained"),
    ],
)
def test_a_senseless_combination_is_refused_with_those_that_go_together(changes, cause, tmp_path):
    with pytest.raises(InputError, match=f"{cause}.*task=template backbone=tree-lstm method=.*fedavg"):
        fedqa.run(out=tmp_path / "run", set=changes)
    assert not (tmp_path / "run").exists()


def test_tasks_are_not_compared_with_each_other():
    with pytest.raises(InputError, match="different tasks cannot be compared"):
        fedqa.compare(vary={"task": ["rank", "template"]})
