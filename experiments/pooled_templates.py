"""A template run's test accuracy over all its clients' questions together, and on other files.

python -m experiments.pooled_templates RUN [--also FILE]... [--client NAME]

A run's own summary is a mean over clients, each on questions that were dealt like its training questions.
`--also` gives every client's model the whole of a file, with the mean of the clients' priors in place of its
own, and takes the mean over the models. So that figure owes nothing to how the test was dealt.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from experiments.export import finished_run
from fedqa.data.template.read import read_questions
from fedqa.files import read_json
from fedqa.graph_reader import GraphReader
from fedqa.payload import Payload, read_payload
from fedqa.systems.template import TEMPLATE


def pooled(run: Path, files: Sequence[Path] = (), clients: Sequence[str] = ()) -> dict[str, dict[str, float]]:
    folders = {
        name: run / "clients" / name for name in read_json(finished_run(run) / "summary.json")["clients"]
    }
    lines = (
        line
        for folder in folders.values()
        for line in (folder / "predictions.jsonl").read_bytes().splitlines()
    )
    figures = {"as dealt": _figures(list(map(json.loads, lines)))}
    questions = {path: read_questions(path).dialogues for path in files}
    rows: dict[Path, list[dict[str, Any]]] = {path: [] for path in files}
    names = clients or list(folders)
    packed = {name: read_payload(folder / "model.bin") for name, folder in folders.items()}
    prior = np.log(np.mean([np.exp(model.weights["head.prior"]) for model in packed.values()], axis=0))
    for name in names if files else ():
        reader = GraphReader.of(Payload(packed[name].fields, packed[name].weights | {"head.prior": prior}))
        for path in files:
            rows[path] += reader.answer_all(questions[path])
    return figures | {str(path): _figures(own, len(names)) for path, own in rows.items()}


def _figures(rows: Sequence[dict[str, Any]], models: int = 1) -> dict[str, float]:
    fitting = [row for row in rows if row["counted"]]
    figures: dict[str, float] = {"questions": len(rows) // models, "fit_a_template": len(fitting) // models}
    figures |= {key: sum(row[key] for row in fitting) / max(len(fitting), 1) for key in TEMPLATE.scores}
    return figures | {"accuracy_over_all": sum(row["accuracy"] for row in rows) / len(rows)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", type=Path)
    parser.add_argument("--also", type=Path, action="append", default=[], metavar="FILE")
    parser.add_argument("--client", action="append", default=[], help="only this one's model, for --also")
    options = parser.parse_args()
    print(json.dumps(pooled(options.run, options.also, options.client), indent=1))
