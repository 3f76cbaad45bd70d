"""A data check as text for the terminal."""

from collections.abc import Iterator, Sequence

from experiments.check.figures import TURNS_TO_CALIBRATE, TURNS_TO_COMPARE, Figures
from fedqa.data.notes import Outcome, abridge, count, describe
from fedqa.data.read import DataFile
from fedqa.report.formats import counted
from fedqa.systems import SYSTEMS
from fedqa.systems.declaration import System
from fedqa.systems.reading import READING

_MOST_PLACES = 10
_HEADINGS: dict[Outcome, str] = {
    "dropped": "dropped",
    "skipped": "skipped",
    "repaired": "repaired",
    "weak": "weak matches",
    "merged": "merged rows",
    "repeated": "repeated ids",
}


def check_text(figures: Figures, files: Sequence[DataFile]) -> str:
    system = SYSTEMS[figures["task"]]
    blocks = [
        *(_client_lines(name, client, system) for name, client in figures["clients"].items()),
        *(_file_lines(file) for file in files if file.notes),
        _advice(figures, system),
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks)))


def _client_lines(name: str, client: Figures, system: System) -> Iterator[str]:
    size = {"size": f"{counted(client['turns'], 'question')}, {client['passages']:,} distinct"}
    rows = (_reading_rows(client) if system is READING else size) | {
        "reading": ", ".join(
            f"{client[key]:,} {heading}" for key, heading in _HEADINGS.items() if client[key]
        )
        or "nothing repaired or dropped",
        f"shared {system.unit}s": f"{client['passages_in_other_clients']:,} with other clients, "
        f"{client['passages_in_other_splits']:,} between splits",
    }
    if splits := client["splits"]:
        rows["turns by split" if system is READING else "by split"] = ", ".join(
            f"{size['turns']:,} {split}" for split, size in splits.items()
        )
        rows["weight"] = f"{client['weight']:.1%} of the average"
        rows["enough data"] = ", ".join(
            f"to {purpose}: {'yes' if client[f'enough_to_{purpose}'] else 'no'}"
            for purpose in ("calibrate", "compare")
        )
    yield name
    yield from (f"  {label:<16} {text}" for label, text in rows.items())


def _reading_rows(client: Figures) -> dict[str, str]:
    lengths = {text: words for text, words in client["words"].items() if words}
    return {
        "size": _counts(client, "passages", "dialogues", "turns"),
        "answers": _counts(client, "span", "yes", "no", "unanswerable"),
        "words": ", ".join(
            f"{text} {w['median']:,} (longest {w['longest']:,})" for text, w in lengths.items()
        ),
    }


def _counts(client: Figures, *keys: str) -> str:
    return ", ".join(f"{client[key]:,} {key.removesuffix('s') if client[key] == 1 else key}" for key in keys)


def _file_lines(file: DataFile) -> Iterator[str]:
    yield str(file.path)
    for outcome, heading in _HEADINGS.items():
        if causes := describe(file.notes, outcome, None if outcome == "dropped" else _MOST_PLACES):
            yield f"  {heading}: {count(file.notes, outcome):,}"
            yield from (f"    {cause}" for cause in causes)


def _advice(figures: Figures, system: System) -> Iterator[str]:
    clients, turns = figures["clients"], "turns" if system is READING else "questions"
    yield from (f"A run would stop: {client['problem']}." for client in clients.values() if client["problem"])
    if seconds := figures["estimated_seconds"]:
        time = f"{max(1, seconds / 60):.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
        yield f"A run with these settings takes about {time} on this machine."
    if blank := [
        name for name, client in clients.items() if client.get("unanswerable") == client["turns"] > 0
    ]:
        yield f"No question has an answer, so the answer column may be empty: {abridge(blank, _MOST_PLACES)}."
    ready = {name: client for name, client in clients.items() if not client["problem"]}
    for purpose, need in (
        ("calibrate", f"{TURNS_TO_CALIBRATE} validation {turns}"),
        ("compare", f"{TURNS_TO_COMPARE} test {turns}"),
    ):
        if short := [name for name, client in ready.items() if not client[f"enough_to_{purpose}"]]:
            yield f"Too little data to {purpose} reliably (under {need}): {abridge(short, _MOST_PLACES)}."
    if any(client["passages_in_other_splits"] for client in clients.values()):
        yield f"Some {system.unit}s are in more than one split, which can flatter the scores."
    if len({client["weight"] for client in ready.values()}) > 1:
        yield f"Clients weigh by their training {turns}; --set weighting=equal gives each the same weight."
    if any(
        file[key] > _MOST_PLACES
        for file in figures["files"].values()
        for key in _HEADINGS
        if key != "dropped"
    ):
        yield "--json lists every place."
