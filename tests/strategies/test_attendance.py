"""Rounds that go on without a client, and its return."""

from statistics import fmean

import pytest

from clients.client import Client
from fedqa.config import Settings
from fedqa.errors import InputError, RunError
from fedqa.files import read_json
from fedqa.payload import Payload
from fedqa.report.run import write_run_report
from fedqa.seam import Lost
from strategies import roll
from strategies.attendance import DROPPED_OUT, STRAGGLED, simulated_absences
from strategies.checkpoints import Checkpoints
from strategies.ledger import Absence, Round, Visit

SMALL = {"rounds": 4, "data.max_train": 1, "data.max_test": 1, "selection.masks": 2, "faults.retries": 0}


def losing(*lost):
    """The replies for these (client, kind, round), after the client has done the work."""

    def tamper(client, request, reply):
        is_lost = (client, request.fields["kind"], request.fields.get("round")) in lost
        return Lost("cable cut") if is_lost else reply

    return tamper


@pytest.mark.parametrize("topology", ["star", "ring"])
def test_work_that_the_server_never_used_leaves_no_trace(run, results, tmp_path, monkeypatch, topology):
    """Tales misses round 0, and vet the tested round, in which step 2's history is made."""
    missed, take_round = {0: "tales", 2: "vet"}, Client.take_round
    monkeypatch.setattr("strategies.loop.Server._best", lambda server: min(2, max(0, len(server.rounds) - 1)))

    def caught_up(client, number, shared, trains, best):
        held = Checkpoints(client.folder.parents[1]).state(number).views[client.folder.name].weights
        assert all((shared[name] == array).all() for name, array in held.items())
        return take_round(client, number, shared, trains, best)

    monkeypatch.setattr(Client, "take_round", caught_up)
    tamper = losing(*((name, "round", number) for number, name in missed.items()))
    summary = run("lost", tamper, topology=topology, **SMALL, **{"faults.quorum": 0.6})
    assert summary["absences"] == [
        {"round": number, "client": name, "cause": "did not answer: cable cut"}
        for number, name in missed.items()
    ]
    before, during = (point["clients"] for point in summary["rounds"][1:3])
    assert "vet" not in during
    assert summary["rounds"][2]["score"] == pytest.approx(fmean((before | during).values()))

    monkeypatch.setattr(
        roll, "simulated_absences", lambda _, __, n: {missed[n]: DROPPED_OUT} if n in missed else {}
    )
    run("never asked", topology=topology, **SMALL)
    assert results(tmp_path / "lost") == results(tmp_path / "never asked")
    assert read_json(tmp_path / "never asked/summary.json")["bytes_wasted"] == 0


def test_too_few_stop_the_run_and_a_lower_quorum_finishes_it(run, tmp_path):
    def gone(client, request, reply):
        return Lost("gone") if client != "helpdesk" and request.fields.get("after", -1) >= 0 else reply

    changes = SMALL | {"rounds": 1}
    with pytest.raises(RunError, match="'vet' did not answer: gone; the run stops"):
        run(tamper=gone, **changes, **{"faults.quorum": 0.6})
    assert list(run(tamper=gone, **changes, **{"faults.quorum": 0.3})["clients"]) == ["helpdesk"]
    page = write_run_report(tmp_path / "run").read_text()
    assert page.count("did not answer: gone") == 4 and "The test scores leave out tales, vet" in page
    assert len(run(**changes)["clients"]) == 3
    with pytest.raises(InputError, match=r"simulate\.dropouts=0\.0, not 0\.5"):
        run(**changes, **{"simulate.dropouts": 0.5})


def test_a_round_in_which_no_trainer_answers_keeps_the_weights(run, tmp_path):
    def no_updates(client, request, reply):
        return Lost("gone") if request.fields.get("trains") else reply

    summary = run(tamper=no_updates, client_share=0.3, **SMALL | {"rounds": 1, "faults.quorum": 0.5})
    first, last = (Checkpoints(tmp_path / "run").state(number).views["vet"].weights for number in (0, 1))
    assert summary["bytes_up"] == 0 and all((first[name] == last[name]).all() for name in first)


def test_a_drop_out_gets_no_request_and_a_straggler_wastes_its_own(run, tmp_path):
    absences = run(**SMALL, **{"simulate.dropouts": 0.25, "simulate.stragglers": 0.3})["absences"]
    sizes = {
        (client, fields["round"]): len(request) + len(reply)
        for client, request, reply in run.traffic
        if (fields := Payload.decode(request).fields)["kind"] == "round"
    }
    dropped, late = (
        [(one["client"], one["round"]) for one in absences if one["cause"] == cause]
        for cause in (DROPPED_OUT, STRAGGLED)
    )
    assert dropped and late and not sizes.keys() & dropped
    assert read_json(tmp_path / "run/summary.json")["bytes_wasted"] == sum(map(sizes.get, late))


def test_simulated_absences_have_their_rates_and_leave_one_client():
    settings = Settings(simulate={"dropouts": 0.2, "stragglers": 0.5})
    causes = list(simulated_absences(settings, list(map(str, range(5000))), 3).values())
    assert causes.count(DROPPED_OUT) / 5000 == pytest.approx(0.2, abs=0.02)
    assert causes.count(STRAGGLED) / 5000 == pytest.approx(0.4, abs=0.02)
    assert max(len(simulated_absences(settings, ["a", "b"], number)) for number in range(50)) == 1


def test_a_client_that_has_not_been_seen_cannot_flatter_a_round():
    def first_round(last_score):
        return Round(
            0, [Visit("a", 0, 0, score=60)], "star", 0, absences=[Absence("b", "", True, last_score)]
        )

    assert (first_round(None).score, first_round(40).score) == (30, 50)
