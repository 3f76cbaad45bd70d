import pytest
import torch
from torch import nn

from fedqa.config import HyperSettings, PatchSettings
from fedqa.model.hypernetwork import Condition, Hypernetwork

LABEL, CONTEXT = torch.tensor([0.5, 0.5, 0.0]), torch.eye(2, 12)


def generate(gate=0.1, **switches):
    sites, random = [nn.Linear(12, 12)] * 4, torch.Generator().manual_seed(0)
    network = Hypernetwork(
        HyperSettings(**switches), PatchSettings(), sites, 5, Condition(LABEL, CONTEXT), random
    )
    network.gate.data.fill_(gate) if gate else None
    return network, network()[0]


def test_it_starts_as_no_change_but_with_a_gradient():
    network, patch = generate(gate=None)
    rows = torch.ones(3, 12)
    patched = patch.apply(0, rows, rows)
    assert torch.equal(patched, rows)
    patched.sum().backward()
    assert network.gate.grad[0] != 0


def test_a_patch_is_tied_and_has_unit_columns():
    _, patch = generate()
    torch.testing.assert_close(patch.up, patch.down.transpose(1, 2))
    torch.testing.assert_close(patch.up.norm(dim=1), torch.ones(4, 16))


def test_tying_normalising_and_factorising_switch_off():
    network, untied = generate(tied=False)
    assert not torch.allclose(untied.up, untied.down.transpose(1, 2))
    assert not torch.allclose(generate(normalised=False)[1].up.norm(dim=1), torch.ones(4, 16))
    assert network.up.F is not None and generate(factorised=False)[0].up.F is None


@pytest.mark.parametrize("switch, other", [("label", LABEL.flip(0)), ("context", -CONTEXT)])
@pytest.mark.parametrize("on", [True, False])
def test_another_client_gets_another_patch_only_through_a_summand_that_is_on(switch, other, on):
    network, patch = generate(**{switch: on})
    network._condition = Condition(*({"label": LABEL, "context": CONTEXT} | {switch: other}).values())
    assert torch.equal(network()[0].up, patch.up) != on


@pytest.mark.parametrize("on", [True, False])
def test_the_layer_embedding_tells_sites_apart(on):
    _, patch = generate(layer=on)
    assert torch.equal(patch.up[0], patch.up[1]) != on
