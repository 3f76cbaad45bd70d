"""Times the Tree-LSTM's training, a level at a time beside a node at a time.

python -m experiments.bench.tree_lstm FILE [--questions 500] [--set KEY=VALUE]
"""

import argparse
import json
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

from experiments.commands.options import add_setting_options, changes_from
from fedqa.config import Settings
from fedqa.data.template.question import Question
from fedqa.data.template.read import read_questions
from fedqa.experiment import load_settings
from fedqa.graph.templates import TEMPLATES
from fedqa.model.tree_lstm.cell import Forest, first_weights, root_states
from fedqa.model.tree_lstm.encoder import TreeLstm
from fedqa.model.tree_lstm.trees import Tree

Encode = Callable[[Sequence[Tree], Mapping[str, Tensor]], Tensor]
REPEATS = 3


def by_level(trees: Sequence[Tree], weights: Mapping[str, Tensor]) -> Tensor:
    return root_states(Forest.of(trees, torch.device("cpu")), weights)


def by_node(trees: Sequence[Tree], weights: Mapping[str, Tensor]) -> Tensor:
    """The paper's recursion. It too projects a batch's inputs at once, and skips a leaf's empty sums."""
    hidden = len(weights["forget.weight"])
    inputs = torch.from_numpy(np.concatenate([tree.inputs for tree in trees])).float()
    projected = linear(inputs, weights["input.weight"], weights["input.bias"])

    def visit(tree: Tree, rows: Sequence[Tensor], node: int) -> tuple[Tensor, Tensor]:
        gates, forget = rows[node].split([3 * hidden, hidden])
        kept: Tensor | float = 0.0
        if children := [visit(tree, rows, int(child)) for child in np.flatnonzero(tree.parents == node)]:
            states, cells = map(torch.stack, zip(*children, strict=True))
            gates = gates + linear(states.sum(0), weights["children.weight"])
            kept = ((forget + linear(states, weights["forget.weight"])).sigmoid() * cells).sum(0)
        admit, show, update = gates.chunk(3)
        cell = admit.sigmoid() * update.tanh() + kept
        return show.sigmoid() * cell.tanh(), cell

    parts = zip(trees, projected.split([len(tree.parents) for tree in trees]), strict=True)
    return torch.stack([visit(tree, rows.unbind(), int(tree.parents.argmin()))[0] for tree, rows in parts])


def compare(settings: Settings, questions: Sequence[Question]) -> dict[str, float]:
    """CPU seconds of an epoch with Adam, the best of three in turns, from the same weights and parses."""
    labelled = {one.text: TEMPLATES.index(one.template) for one in questions if one.template}
    trees, labels = TreeLstm(settings).parse(tuple(labelled)), torch.tensor(list(labelled.values()))

    def epoch(encode: Encode) -> tuple[float, Tensor]:
        random, size = torch.Generator().manual_seed(0), settings.train.batch_size
        weights = first_weights(trees[0].inputs.shape[1], settings.template.hidden, random)
        weights["head"] = 0.1 * torch.randn(len(TEMPLATES), settings.template.hidden, generator=random)
        untrained = encode(trees, weights)
        trained = [weight.requires_grad_() for weight in weights.values()]
        optimiser, start = (
            torch.optim.Adam(trained, settings.train.learning_rate, fused=True),
            time.process_time(),
        )
        for first in range(0, len(trees), size):
            logits = linear(encode(trees[first : first + size], weights), weights["head"])
            cross_entropy(logits, labels[first : first + size]).backward()
            optimiser.step()
            optimiser.zero_grad()
        return time.process_time() - start, untrained

    levels, nodes = zip(*((epoch(by_level), epoch(by_node)) for _ in range(REPEATS)), strict=True)
    fast, slow = (min(seconds for seconds, _ in side) for side in (levels, nodes))
    return {
        "questions": len(trees),
        "by_level_seconds": fast,
        "by_node_seconds": slow,
        "times_as_fast": slow / fast,
        "largest_difference": float((levels[0][1] - nodes[0][1]).abs().max()),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, help="questions with their queries")
    parser.add_argument("--questions", type=int, default=500)
    add_setting_options(parser)
    options = parser.parse_args()
    chosen = load_settings(changes={"task": "template", "backbone": "tree-lstm"} | changes_from(options))
    torch.set_num_threads(chosen.threads or 1)
    read = read_questions(options.file, chosen.data.columns).dialogues
    print(json.dumps(compare(chosen, read[: options.questions]), indent=1))
