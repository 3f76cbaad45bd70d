import csv

import numpy as np
import pytest

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.payload import Payload
from strategies.topology import Topology

NAMES = list("abcdefg")


def test_a_ring_hears_both_sides_and_a_complete_graph_everyone():
    assert Topology(Settings(topology="ring"), NAMES).heard(1)["a"] == ["b", "g"]
    assert Topology(Settings(topology="ring", neighbours=3), NAMES).heard(1)["g"] == ["a", "b", "f"]
    assert Topology(Settings(topology="complete"), NAMES).heard(1)["c"] == list("abdefg")


def test_random_neighbours_stay_and_a_share_of_them_is_heard():
    everyone = Topology(Settings(topology="random", neighbours=4), NAMES)
    half = Topology(Settings(topology="random", neighbours=4, client_share=0.5), NAMES)
    assert everyone.heard(1) == everyone.heard(2) and half.heard(1) != half.heard(2)
    for name, heard in half.heard(1).items():
        assert len(heard) == 2 and set(heard) < set(everyone.heard(1)[name]) - {name}


def test_too_many_neighbours_are_refused_before_anything_is_written(run, tmp_path):
    with pytest.raises(InputError, match="only 2 to choose from"):
        run(topology="ring", neighbours=3)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("bits, tolerance", [(32, 1e-7), (8, 2e-3)])
def test_a_peer_averages_itself_with_those_it_hears_and_each_edge_is_counted(run, tmp_path, bits, tolerance):
    chosen = {"rounds": 1, "topology": "complete", "client_share": 0.5, "weighting": "equal"}
    run("whole", **chosen, **{"compression.bits": 32})
    uploads = {client: Payload.decode(reply).weights["hyper.gate"] for client, _, reply in run.traffic[4:7]}
    summary = run(**chosen, **{"compression.bits": bits})
    sizes = {client: len(reply) for client, _, reply in run.traffic[4:7]}
    with (tmp_path / "run/ledger.csv").open() as file:
        edges = {row["peer"]: row["client"] for row in csv.DictReader(file) if row["peer"]}
    assert summary["rounds"][1]["models"] == 3 == len(edges)
    assert summary["rounds"][1]["bytes"] == sum(sizes[sender] for sender in edges.values())
    for client, request, _ in run.traffic[7:10]:
        expected = (uploads[client] + uploads[edges[client]]) / 2
        np.testing.assert_allclose(Payload.decode(request).weights["hyper.gate"], expected, atol=tolerance)
