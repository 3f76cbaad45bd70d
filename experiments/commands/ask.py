"""fedqa ask"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from experiments.commands.options import Commands, add_reader_options
from fedqa.printing import without_controls


def register(commands: Commands) -> None:
    parser = commands.add_parser("ask", help="answer a question from a knowledge graph (task=template)")
    parser.add_argument("model", type=Path, metavar="MODEL", help="an exported model")
    parser.add_argument("question", metavar="QUESTION")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--graph", metavar="FILE", help="an RDF file, or `sample` for the sample corpus's")
    source.add_argument("--endpoint", metavar="URL", help="a SPARQL endpoint; it gets the question's phrases")
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    add_reader_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from fedqa.graph.endpoint import Endpoint
    from fedqa.graph.graph import MOST_ANSWERS
    from fedqa.graph.local import SAMPLE_GRAPH, LocalGraph

    graph = (
        Endpoint(options.endpoint)
        if options.graph is None
        else LocalGraph.open(SAMPLE_GRAPH if options.graph == "sample" else options.graph)
    )
    from fedqa.graph_reader import GraphReader  # slow, so a bad graph is refused first

    answer = GraphReader.load(options.model, options.device, plugins=options.plugin).ask(
        options.question, graph
    )
    if options.json:
        print(json.dumps(asdict(answer), indent=1))
        return
    if answer.query is None:
        print("No answer: nothing in the graph fits this question.")
        return
    lines = [*answer.answers, "", f"Query:    {answer.query}"]
    lines.append(f"Template: {answer.template}, with a chance of {answer.confidence:.0%}")
    if len(answer.answers) == MOST_ANSWERS:
        lines.append(f"Limit:    {MOST_ANSWERS:,} answers are shown, and the query may have more")
    if answer.ignored:
        lines.insert(0, f"Only a guess, as the query ignores these words: {', '.join(answer.ignored)}")
    if answer.guessed:
        guessed = ", ".join(answer.guessed)
        lines.insert(0, f"Only a guess, as the question names these inexactly or not at all: {guessed}")
    for line in lines:  # a graph's text must not steer the terminal
        print(without_controls(line))
