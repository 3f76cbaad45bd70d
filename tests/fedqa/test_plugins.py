from pathlib import Path

import numpy as np
import pytest

from fedqa.errors import InputError, RunError
from fedqa.experiment import load_settings
from fedqa.methods import method_code
from fedqa.payload import Payload, read_payload
from strategies.checkpoints import Checkpoints

ROOT = Path(__file__).parents[2]
OPENING = "from fedqa.methods import Hyper\nclass Mine(Hyper):\n    name = 'mine'\n"


@pytest.fixture
def plugin(tmp_path):
    def write(text):
        (tmp_path / "mine.py").write_text(text)
        return {"plugins": str(tmp_path / "mine.py"), "method": "mine"}

    return write


def test_the_manual_shows_ditto_whole_in_under_40_lines():
    source = (ROOT / "examples/ditto.py").read_text()
    assert source in (ROOT / "docs/own-method.md").read_text() and len(source.splitlines()) < 40


def test_requests_name_the_method_and_never_its_file(run):
    run(plugins=str(ROOT / "examples/ditto.py"), method="ditto", rounds=1)
    assert all(b'"ditto"' in request and b"ditto.py" not in request for _, request, _ in run.traffic)


def test_ditto_answers_with_its_own_model_which_a_strong_pull_holds_near_the_download(run, tmp_path):
    def drift(pull):
        run(
            str(pull),
            plugins=str(ROOT / "examples/ditto.py"),
            method="ditto",
            rounds=1,
            options={"pull": pull},
        )
        own = read_payload(tmp_path / str(pull) / "clients/vet/state/weights-1.bin").weights
        return np.abs(own["memory.hyper.W_head"]).mean()

    assert drift(1000) < drift(0) / 2


def test_a_personalised_aggregator_gives_each_client_its_own_download(run, tmp_path):
    run(plugins=str(ROOT / "examples/kin.py"), method="kin", rounds=1)
    downloads = [
        Payload.decode(request).weights["0.hyper.gate"].tobytes() for _, request, _ in run.traffic[7:10]
    ]
    assert len(set(downloads)) == 3
    assert Checkpoints(tmp_path / "run").state(1).memory.keys() == {"helpdesk", "tales", "vet"}


def test_an_edit_changes_the_code_of_that_method_alone(plugin):
    def codes(text):
        return [
            method_code(load_settings(changes=plugin(text) | {"method": name})) for name in ("mine", "hyper")
        ]

    (mine, hyper), (edited, same) = codes(OPENING), codes(OPENING + "    pools = False\n")
    assert mine != edited and hyper == same


@pytest.mark.parametrize(
    "text, changes, cause",
    [
        ("x = 1\n1 / 0\n", {}, r"mine.py, line 2: ZeroDivisionError"),
        ("def (", {}, r"mine.py: SyntaxError.*line 1"),
        ("", {}, "unknown method 'mine'"),
        ("", {"method": "FedLoRA"}, "did you mean 'fedlora'"),
        ("", {"plugins": "absent.py"}, "absent.py: No such file"),
        (OPENING.replace("'mine'", "'hyper'"), {}, "'hyper' is taken"),
        (OPENING.replace("'mine'", "'../up'"), {}, "must be 1 to 40 of"),
        (OPENING + "    shares = ('backbone',)", {}, "shares 'backbone', which it does not train"),
        (OPENING + "    trains = ('hyper', 'hat')", {}, "trains 'hat', but the parts are"),
        (OPENING + "    shares = 'hyper'", {}, "must be tuples"),
        (OPENING, {"options.pul": 1}, "unknown setting 'options.pul'"),
        ("", {"method": "fedavg", "precision": "int8"}, "which int8 cannot"),
        ("", {"method": "fedlora", "patch.kind": "adapter"}, "patch.kind must be lora"),
    ],
)
def test_a_bad_method_is_refused_with_the_cause(plugin, text, changes, cause):
    with pytest.raises(InputError, match=cause):
        load_settings(changes=plugin(text) | changes)


@pytest.mark.parametrize(
    "hook, cause",
    [
        ("def aggregate(self, server): return server.average(server.updates)", "must map clients' names"),
        ("def aggregate(self, server): return {'vet': {}}", "other tensors"),
        ("def train(self, client): return client.download", "must return all the weights"),
    ],
)
def test_a_hook_that_returns_the_wrong_thing_is_named(run, plugin, hook, cause):
    with pytest.raises(RunError, match=cause):
        run(**plugin(f"{OPENING}    {hook}\n"))


def test_fedprox_holds_the_update_near_the_download(run):
    def drift(mu):
        run(str(mu), rounds=1, **{"train.proximal": mu, "compression.bits": 32})
        return np.abs(Payload.decode(run.traffic[4][2]).weights["hyper.W_head"]).mean()

    assert drift(1000) < drift(0) / 2
