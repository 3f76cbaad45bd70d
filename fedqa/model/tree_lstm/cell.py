"""The child-sum Tree-LSTM, on all nodes of one depth at once.

For node j with input x and children k, where s is the sum of their h:

    i, o = sigmoid(W x + U s + b)      u = tanh(W x + U s + b)      f_k = sigmoid(W x + U h_k + b)
    c = i · u + Σ_k f_k · c_k      h = o · tanh(c)
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from fedqa.model.tree_lstm.trees import Tree


@dataclass(frozen=True)
class Forest:
    """The nodes of several trees, in order of depth. So the first level holds the roots, in order."""

    inputs: Tensor
    sizes: list[int]
    """Of the levels."""
    parents: Sequence[Tensor]
    """For each level but the first, each node's parent as a place in the level above."""

    @classmethod
    def of(cls, trees: Sequence[Tree], device: torch.device) -> "Forest":
        starts = np.cumsum([0, *(len(tree.parents) for tree in trees)])
        parents = np.concatenate([tree.parents + start for tree, start in zip(trees, starts, strict=False)])
        depths = np.concatenate([tree.depths for tree in trees])
        order, sizes = np.argsort(depths, kind="stable"), np.bincount(depths)
        places = np.argsort(order) - (np.cumsum(sizes) - sizes)[depths]
        inputs = torch.from_numpy(np.concatenate([tree.inputs for tree in trees])[order])
        above = torch.from_numpy(places[parents[order]]).to(device)
        return cls(inputs.to(device, torch.float32), sizes.tolist(), above.split(sizes.tolist())[1:])


def first_weights(inputs: int, hidden: int, random: torch.Generator) -> dict[str, Tensor]:
    """Rows are in the order i, o, u, f."""

    def drawn(rows: int, columns: int) -> Tensor:
        return (2 * torch.rand(rows, columns, generator=random) - 1) / columns**0.5

    return {
        "input.weight": drawn(4 * hidden, inputs),
        "input.bias": torch.cat([torch.zeros(3 * hidden), torch.ones(hidden)]),  # it starts by remembering
        "children.weight": drawn(3 * hidden, hidden),
        "forget.weight": drawn(hidden, hidden),
    }


def root_states(forest: Forest, weights: Mapping[str, Tensor]) -> Tensor:
    """h of each tree's root, [trees, hidden]."""
    hidden = len(weights["forget.weight"])
    levels = linear(forest.inputs, weights["input.weight"], weights["input.bias"]).split(forest.sizes)
    state = cell = forest.inputs.new_zeros(0, hidden)
    for level, parents in reversed(list(zip(levels, [*forest.parents, None], strict=True))):
        gates, forget = level.split([3 * hidden, hidden], dim=1)
        kept = nothing = level.new_zeros(len(level), hidden)
        if parents is not None:
            forget = (forget.index_select(0, parents) + linear(state, weights["forget.weight"])).sigmoid()
            kept = nothing.index_add(0, parents, forget * cell)
            gates = gates + linear(nothing.index_add(0, parents, state), weights["children.weight"])
        admit, show, update = gates.chunk(3, dim=1)
        cell = admit.sigmoid() * update.tanh() + kept
        state = show.sigmoid() * cell.tanh()
    return state
