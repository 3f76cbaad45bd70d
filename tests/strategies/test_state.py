import numpy as np
import pytest

from clients.client import Client
from fedqa.config import Settings
from fedqa.payload import Payload
from strategies.checkpoints import Checkpoints
from strategies.state import ServerState


def stepped(aggregates, **server):
    settings, state = Settings(server=server), ServerState.first(["a", "b"], {"w": np.zeros(1, np.float32)})
    for aggregate in aggregates:
        weights = {"w": np.float32([aggregate])}
        same = {"a": weights, "b": weights}
        state = ServerState.unpack(
            Payload.decode(state.advance(same, {}, set(), settings, False).pack().encode())
        )
    assert state.views["a"] is state.views["b"] and state.views["a"].weights["w"].dtype == np.float32
    return state.views["a"].weights["w"].item()


def test_server_optimisers_with_known_values():
    assert stepped([1, 3]) == 3
    assert stepped([1, 3], learning_rate=0.5) == 0.5 + 0.5 * 2.5
    assert stepped([1, 3], optimiser="momentum", momentum=0.5) == 1 + (0.5 * 1 + 2)
    first = 1 / 1.05
    change = 3 - first
    spread = ((0.99 * 0.01 + 0.01 * change**2) / (1 - 0.99**2)) ** 0.5
    second = (0.25 + 0.5 * change) / 0.75 / (spread + 0.05)
    assert stepped([1, 3], optimiser="adam", learning_rate=1) == pytest.approx(first + second, rel=1e-5)


def test_a_client_that_missed_rounds_gets_the_servers_weights_to_the_bit(run, tmp_path, monkeypatch):
    take_round = Client.take_round

    def checking(client, number, shared, trains, best):
        held = Checkpoints(tmp_path / "run").state(number).views[client.folder.name].weights
        assert {name: array.tobytes() for name, array in shared.items()} == {
            name: array.tobytes() for name, array in held.items()
        }
        return take_round(client, number, shared, trains, best)

    monkeypatch.setattr(Client, "take_round", checking)
    run(rounds=8, client_share=0.3, history="none", **{"data.max_train": 1})
    requests = [Payload.decode(request).fields for _, request, _ in run.traffic]
    missed = {fields["round"] - fields.get("since", -99) for fields in requests if fields["kind"] == "round"}
    assert {0, 1, 2, 3} < missed and max(missed) > 99


def test_eight_bits_take_about_a_quarter_of_the_bytes(run):
    wide = {"hyper.factor_size": 256, "rounds": 1}
    whole, compressed = run("whole", **wide, **{"compression.bits": 32}), run(**wide)
    assert 3.5 < whole["bytes_up"] / compressed["bytes_up"] < 4
