import math
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.bench.tree_lstm import by_level, by_node
from fedqa.model.tree_lstm.cell import first_weights
from fedqa.model.tree_lstm.trees import Tree


def random_tree(size, random):
    order, parents, depths = random.permutation(size), np.full(size, -1), np.zeros(size, int)
    for place, node in enumerate(order[1:], 1):
        parents[node] = order[random.integers(place)]
        depths[node] = depths[parents[node]] + 1
    return Tree(random.standard_normal((size, 5)).astype(np.float16), parents, depths)


@settings(max_examples=25)
@given(st.lists(st.integers(1, 12), min_size=1, max_size=5), st.integers(0, 99), st.booleans())
def test_levels_give_the_outputs_and_gradients_of_the_recursion(sizes, seed, at_once):
    random = np.random.default_rng(seed)
    trees, results = [random_tree(size, random) for size in sizes], []
    for encode in (by_level, partial(by_node, projects_at_once=at_once)):
        weights = first_weights(5, 4, torch.Generator().manual_seed(seed))
        states = encode(trees, {name: weight.requires_grad_() for name, weight in weights.items()})
        gradients = torch.autograd.grad(states.square().sum(), [*weights.values()], materialize_grads=True)
        results.append([states, *gradients])
    torch.testing.assert_close(*results)


def test_a_root_with_two_leaves_by_the_formulas():
    tree = Tree(np.zeros((3, 1), np.float16), np.array([1, -1, 1]), np.array([1, 0, 1]))
    weights = {
        "input.weight": torch.zeros(4, 1),
        "input.bias": torch.tensor([0.0, 0, 1, 0]),
        "children.weight": torch.tensor([[0.0], [0], [1]]),
        "forget.weight": torch.ones(1, 1),
    }
    leaf_cell = math.tanh(1) / 2
    leaf = math.tanh(leaf_cell) / 2
    cell = math.tanh(1 + 2 * leaf) / 2 + 2 * leaf_cell / (1 + math.exp(-leaf))
    assert by_level([tree], weights).item() == pytest.approx(math.tanh(cell) / 2)
