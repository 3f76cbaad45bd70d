import numpy as np
import pytest

from fedqa.config import Settings
from fedqa.errors import RunError
from fedqa.files import read_json
from fedqa.fingerprints import code_fingerprint
from fedqa.payload import Payload
from fedqa.seam import Lost
from strategies.replies import Rejected, read_reply

SMALL = {"rounds": 1, "data.max_train": 1, "data.max_test": 1, "selection.masks": 2, "target": 0}


def with_fields(**fields):
    return lambda reply: Payload(reply.fields | fields, reply.weights).encode()


def with_tensors(change):
    return lambda reply: Payload(reply.fields, change(reply.weights)).encode()


def nan(weights):
    return {name: array if array.dtype == np.uint8 else array * np.nan for name, array in weights.items()}


SPOILERS = {
    "weights that are not finite": with_tensors(nan),
    "the shape or type of 'hyper.gate'": with_tensors(lambda w: w | {"hyper.gate": w["hyper.gate"][None]}),
    "the name 'more'": with_tensors(lambda w: w | {"more": np.zeros(1, np.float32)}),
    "stale reply: for round 7, not 0": with_fields(round=7),
    "another client, 'vet'": with_fields(client="vet"),
    "outsize reply": with_fields(padding="x" * 100_000),
    "bad score": with_fields(score=101),
    "number that is not finite": lambda r: with_fields(score=12345)(r).replace(b":12345", b":1e999"),
    "other FedQA code": with_fields(code="0"),
    "cut short": lambda reply: reply.encode()[:-1],
    "did not answer: it is offline": lambda reply: Lost("it is offline"),
}


def test_each_bad_reply_is_rejected_with_its_cause_and_touches_no_weight(run, results, tmp_path):
    def spoiling(spoil):
        def tamper(client, request, reply):
            is_hit = (client, request.fields["kind"]) == ("tales", "round")
            return spoil(Payload.decode(reply)) if is_hit else reply

        return tamper

    stored = set()
    for cause, spoil in SPOILERS.items():
        with pytest.raises(RunError, match=f"client 'tales' .*{cause}"):
            run(tamper=spoiling(spoil), **SMALL, **{"faults.retries": 0})
        stored |= {(path.name, path.read_bytes()) for path in tmp_path.glob("run/server/weights-*")}
    assert [name for name, _ in stored] == ["weights-0.bin"]
    assert run(**SMALL) == run("whole", **SMALL)
    assert results(tmp_path / "run") == results(tmp_path / "whole")


def test_a_retry_costs_the_run_nothing_but_wasted_traffic(run, results, tmp_path):
    spoilers, lost = iter([with_tensors(nan), with_fields(round=1)]), []

    def twice(client, request, reply):
        if (client, request.fields["kind"]) == ("tales", "round") and (spoil := next(spoilers, None)):
            reply = spoil(Payload.decode(reply))
            lost.extend([len(request.encode()), len(reply)])
        return reply

    assert run(tamper=twice, **SMALL) == run("whole", **SMALL)
    assert results(tmp_path / "run") == results(tmp_path / "whole")
    assert read_json(tmp_path / "run/summary.json")["bytes_wasted"] == sum(lost) > 0
    assert len((tmp_path / "run/wasted.csv").read_text().splitlines()) == 1 + 4
    for name, wasted in [("run", sum(lost)), ("whole", 0)]:
        run(name, **SMALL | {"rounds": 2})
        assert read_json(tmp_path / name / "summary.json")["bytes_wasted"] == wasted


@pytest.mark.parametrize(
    ("kind", "fields", "weights", "cause"),
    [
        ("greet", {"clients": {"a": {"turns": {"train": -1}}}}, {}, "bad clients.a.turns.train"),
        ("open", {}, {"w": np.float32([np.inf])}, "not finite"),
        ("open", {}, {"w": np.zeros(1)}, "shape or type of 'w'"),
        ("finish", {"scores": {"f1": "high"}}, {}, "bad scores.f1"),
        ("round", {"error": "\x1b[2J"}, {}, r"failed: \\x1b"),
    ],
)
def test_the_other_kinds_of_reply_are_checked_too(kind, fields, weights, cause):
    content = Payload(fields | {"client": "a", "code": code_fingerprint()}, weights).encode()
    with pytest.raises(Rejected, match=cause):
        read_reply(content, "a", {"kind": kind}, None if weights else {}, Settings())
