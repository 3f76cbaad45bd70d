"""The model card of an exported model."""

from typing import Any

from fedqa.report.findings import history_label
from fedqa.report.formats import counted, interval, number, printable


def model_card(model: dict[str, Any], scores: dict[str, Any], has_adapter: bool) -> str:
    settings, patch, turns = model["settings"], model["settings"]["patch"], scores["turns"]
    rows = {
        "F1": number(scores["f1"]),
        "95% interval of F1": interval(scores["f1_interval"]),
        "Exact match": number(scores["em"]),
        "F1 of the untrained model": number(scores["untrained_f1"]),
        'F1 of always answering "unanswerable"': number(scores["floor_f1"]),
        "Share of turns answered": number(scores["answered"], ".0%"),
        "Calibration error of its confidence (ECE)": number(scores["ece"], ".3f"),
    }
    if selective := scores.get("selective"):
        rows[f"Share of its answers that are right, when asked for {selective['asked']:.0%}"] = number(
            selective["precision"], ".0%"
        )
        rows["Share of turns that it then answers"] = number(selective["coverage"], ".0%")
    parts = [
        f"# FedQA model of {_literal(scores['name'])}",
        "It answers questions about a passage with a span of it, yes, no or no answer.",
        "```python\nimport fedqa\n\nreader = fedqa.Reader.load(THIS_FOLDER)\n"
        'answer = reader.conversation(passage).ask("Who wrote it?")\n'
        "print(answer.text, answer.confidence)\n```",
        "## Training",
        f"Trained in the top {counted(patch['layers'], 'layer')} of "
        f"{_literal(settings['backbone'])} (revision `{model['revision']}`), in {model['precision']}. "
        f"Method `{settings['method']}`, round {scores['round']}. The client had "
        f"{counted(turns['train'], 'turn')} to train on and {turns['val']:,} to calibrate on.",
        "## Scores",
        f"On {counted(turns['test'], 'test turn')} about {counted(scores['test_passages'], 'passage')}, "
        f"{history_label(scores['history'])}.",
        "\n".join(
            ["| Measure | Value |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows.items())]
        ),
        "## Limits",
        "The scores and the confidence hold for text like this client's. The folder holds none of that text, "
        "but its weights were trained on it. The terms of the backbone and of the data apply.",
    ]
    if settings["history"] == "gold":
        parts.append("In use it hears its own earlier answers and not the gold ones, so expect lower scores.")
    if has_adapter:
        parts.append(
            "`adapter/` loads with stock peft and gives the start and end logits, before the cues. "
            "Yes, no, the history, the cues and the calibration need `fedqa.Reader`."
        )
    elif patch["kind"] == "lora":
        parts.append("There is no peft adapter: LoRA alone does not give this model.")
    return "\n\n".join(parts) + "\n"


def _literal(name: str) -> str:
    """A code span, in which Markdown and HTML are text."""
    return "`" + printable(name, longest=4096).replace("`", "'") + "`"
