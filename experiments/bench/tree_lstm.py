"""Times the Tree-LSTM's training, a level at a time beside a node at a time.

python -m experiments.bench.tree_lstm FILE [--questions 500] [--set KEY=VALUE]
"""

import argparse
import json
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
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


def by_node(trees: Sequence[Tree], weights: Mapping[str, Tensor], projects_at_once: bool = False) -> Tensor:
    """The paper's recursion. `projects_at_once` batches all that does not depend on the trees."""
    hidden = len(weights["forget.weight"])
    inputs = torch.from_numpy(np.concatenate([tree.inputs for tree in trees])).float()
    project = partial(linear, weight=weights["input.weight"], bias=weights["input.bias"])
    projected = iter(project(inputs).unbind() if projects_at_once else map(project, inputs))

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

    roots = (
        visit(tree, list(islice(projected, len(tree.parents))), int(tree.parents.argmin())) for tree in trees
    )
    return torch.stack([state for state, _ in roots])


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

    ways: dict[str, Encode] = {
        "by_level": by_level,
        "by_node": by_node,
        "by_node_projected_at_once": partial(by_node, projects_at_once=True),
    }
    turns = [{name: epoch(encode) for name, encode in ways.items()} for _ in range(REPEATS)]
    seconds = {name: min(turn[name][0] for turn in turns) for name in ways}
    states = torch.stack([states for _, states in turns[0].values()])
    return {
        "questions": len(trees),
        **{f"{name}_seconds": seconds[name] for name in ways},
        **{f"times_as_fast_as_{name}": seconds[name] / seconds["by_level"] for name in list(ways)[1:]},
        "largest_difference": float((states - states[0]).abs().max()),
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
