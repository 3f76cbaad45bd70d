"""The model card of an exported model."""

from typing import Any

from fedqa.report.findings import history_suffix
from fedqa.report.formats import capital, counted, figure, interval, number, printable, uncapital
from fedqa.report.results import ClientScores
from fedqa.systems import SCRATCH

_USES = {
    "reading": (
        "It answers questions about a passage with a span of it, yes, no or no answer.",
        "reader = fedqa.Reader.load(THIS_FOLDER)\n"
        'answer = reader.conversation(passage).ask("Who wrote it?")\n'
        "print(answer.text, answer.confidence)",
    ),
    "rank": (
        "It ranks candidate answers to a question, and says when none of them fits.",
        "ranker = fedqa.Ranker.load(THIS_FOLDER)\n"
        'verdict = ranker.rank("When do you open?", ["We open at nine.", "Parking is free."])\n'
        "print(verdict.answer)",
    ),
    "template": (
        "It picks the SPARQL template of a question, to answer it from a knowledge graph.",
        "from fedqa.graph.local import LocalGraph\n\nreader = fedqa.GraphReader.load(THIS_FOLDER)\n"
        'answer = reader.ask("Who wrote Dune?", LocalGraph.open("books.ttl"))\n'
        "print(answer.answers, answer.query)",
    ),
}
"""By task, what a model does and the Python that uses it."""


def model_card(model: dict[str, Any], scores: ClientScores, has_adapter: bool) -> str:
    settings, patch, turns = model["settings"], model["settings"]["patch"], scores.turns
    (purpose, code), noun = _USES[scores.task], "turn" if scores.reads else "question"
    extent = f"in the top {counted(patch['layers'], 'layer')} of"
    about = f" about {counted(scores.test_passages or 0, 'passage')}" if scores.reads else ""
    rows = (f"| {name} | {value} |" for name, value in _figures(scores, noun).items())
    parts = [
        f"# FedQA model of {_literal(scores.name)}",
        purpose,
        f"```python\nimport fedqa\n\n{code}\n```",
        "## Training",
        f"Trained {'from word vectors, as' if settings['backbone'] in SCRATCH else extent} "
        f"{_literal(settings['backbone'])} (revision `{model['revision']}`), in {model['precision']}. "
        f"Method `{settings['method']}`, round {scores.round}. The client had "
        f"{counted(turns.train, noun)} to train on and {turns.val:,} to calibrate on.",
        "## Scores",
        f"On {counted(turns.test, f'test {noun}')}{about}{history_suffix(scores.task, scores.history)}.",
        "\n".join(["| Measure | Value |", "|---|---|", *rows]),
        "## Limits",
        "The scores and the confidence hold for text like this client's. The folder holds none of that text, "
        "but its weights were trained on it. The terms of the backbone and of the data apply.",
    ]
    if scores.reads and settings["history"] == "gold":
        parts.append("In use it hears its own earlier answers and not the gold ones, so expect lower scores.")
    if has_adapter:
        parts.append(
            "`adapter/` loads with stock peft and gives the start and end logits, before the cues. "
            "Yes, no, the history, the cues and the calibration need `fedqa.Reader`."
            if scores.reads
            else "`adapter/` loads with stock peft. The calibration needs FedQA."
        )
    elif patch["kind"] == "lora":
        parts.append("There is no peft adapter: LoRA alone does not give this model.")
    return "\n\n".join(parts) + "\n"


def _figures(scores: ClientScores, noun: str) -> dict[str, str]:
    label, *others = ("Exact match" if label == "EM" else label for label in scores.measures)
    floor = uncapital(scores.system.floor).replace("“", '"').replace("”", '"')
    rows = {
        label: number(scores.score),
        f"95% interval of {label}": interval(scores.score_interval),
        **dict(zip(others, map(number, scores.others), strict=True)),
        f"{label} of the untrained model": number(scores.untrained_score),
        f"{label} of {floor}": number(scores.floor_score),
    }
    if scores.answered is not None:
        rows[f"Share of {noun}s answered"] = number(scores.answered, ".0%")
    rows["Calibration error of its confidence (ECE)"] = number(scores.ece, ".3f")
    if selective := scores.selective:
        asked = f"Share of its answers that are right, when asked for {selective.asked:.0%}"
        rows[asked] = number(selective.precision, ".0%")
        rows[f"Share of {noun}s that it then answers"] = number(selective.coverage, ".0%")
    rows |= {name: figure(value) for name, value in scores.notes.items()}
    return {capital(name): value for name, value in rows.items()}


def _literal(name: str) -> str:
    """A code span, in which Markdown and HTML are text."""
    return "`" + printable(name, longest=4096).replace("`", "'") + "`"
