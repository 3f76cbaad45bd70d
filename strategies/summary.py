"""A run's results as summary.json, rounds.csv, ledger.csv and wasted.csv."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from fedqa.config import Settings, TrainSettings
from fedqa.files import write_csv, write_json
from fedqa.methods import Method, find_method
from fedqa.scores.intervals import macro_interval, within_scale
from fedqa.systems import SCRATCH, SYSTEMS
from strategies.handshake import RUN_FORMAT, Federation
from strategies.journal import Entry, Journal
from strategies.ledger import Message, Round, costs, messages_of
from strategies.link import Exchange, Failure


class Test(NamedTuple):
    round: int
    outcomes: list[Exchange | Failure]
    shared_parameters: int
    seconds: float


def write_results(
    folder: Path,
    federation: Federation,
    setup: list[Message],
    rounds: list[Round],
    test: Test,
    journal: Journal,
) -> dict[str, Any]:
    """Returns the summary."""
    method = find_method(federation.settings)
    tested = [outcome for outcome in test.outcomes if isinstance(outcome, Exchange)]
    closing = [
        one for reply in tested for one in messages_of(reply, test.round, "measurement", bool(method.shares))
    ]
    messages = [*setup, *(message for record in rounds for message in record.messages()), *closing]
    wasted = journal.wasted(_entries(setup, rounds, closing))
    clients = {exchange.client: exchange.reply.fields["scores"] for exchange in tested}
    summary = _summarise(federation.settings, rounds, test.round, messages, clients)
    summary |= {
        "pools": method.pools,
        "bytes_wasted": sum(entry.bytes for entry in wasted),
        "absences": _absences(rounds, test),
        "extended": federation.extension if method.trains else None,
        "shared_parameters": test.shared_parameters,
        "trainable_parameters": tested[-1].reply.fields["trainable"],
        "rates_tried": _rates_tried(method),
        "seconds": sum(record.seconds for record in rounds) + test.seconds,
    }
    scores = [(point["round"], *client) for point in summary["rounds"] for client in point["clients"].items()]
    write_csv(folder / "rounds.csv", ("round", "client", "score"), scores)
    write_csv(folder / "ledger.csv", Message._fields, messages)
    write_csv(folder / "wasted.csv", Entry._fields, wasted)
    write_json(folder / "summary.json", summary)
    journal.settle(wasted)
    return summary


def _summarise(
    settings: Settings, rounds: list[Round], best: int, messages: list[Message], clients: dict[str, Any]
) -> dict[str, Any]:
    curve: list[dict[str, Any]] = [
        {
            "round": record.number,
            "score": record.score,
            "bytes": size,
            "models": models,
            "clients": {visit.client: visit.score for visit in record.visits},
        }
        for record, (size, models) in zip(rounds, costs(rounds), strict=True)
    ]
    reached = (point for point in curve if settings.target is not None and point["score"] >= settings.target)
    cost = next(reached, {})
    counted = [message for message in messages if message.purpose in ("training", "delivery")]
    return {
        "format": RUN_FORMAT,
        **settings.model_dump(include={"task", "method", "history", "backbone", "precision"}),
        "best_round": best,
        **over_clients(settings.task, list(clients.values())),
        "bytes_up": sum(message.bytes for message in counted if message.direction == "up"),
        "bytes_down": sum(message.bytes for message in counted if message.direction == "down"),
        "bytes_other": sum(message.bytes for message in messages) - sum(message.bytes for message in counted),
        "target": {"value": settings.target} | {key: cost.get(key) for key in ("round", "bytes", "models")},
        "rounds": curve,
        "clients": clients,
    }


def over_clients(task: str, clients: list[dict[str, Any]]) -> dict[str, Any]:
    def column(key: str) -> list[Any]:
        return [client[key] for client in clients]

    key, passages = SYSTEMS[task].key, column("test_passages")
    score, before = fmean(column(key)), column(f"untrained_{key}")
    untrained = None if None in before else fmean(before)
    gain = None if untrained is None else macro_interval(score - untrained, column("gain_error"), passages)
    return {
        f"macro_{key}": score,
        f"macro_{key}_interval": within_scale(macro_interval(score, column(f"{key}_error"), passages)),
        f"macro_untrained_{key}": untrained,
        f"macro_floor_{key}": fmean(column(f"floor_{key}")),
        "macro_gain_interval": within_scale(gain, -100),
        **{f"pooled_{one}": fmean(column(one), column("scored_turns")) for one in SYSTEMS[task].scores},
    }


def _entries(setup: list[Message], rounds: list[Round], closing: list[Message]) -> Iterator[Entry]:
    """The messages that the run used, as the journal has them."""
    for request, messages in (("open", setup), ("finish", closing)):
        yield from (Entry(request, one.round, one.client, one.direction, one.bytes) for one in messages)
    for record in rounds:
        for visit in record.visits:
            yield Entry("round", record.number, visit.client, "down", visit.bytes_down)
            yield Entry("round", record.number, visit.client, "up", visit.bytes_up)


def _absences(rounds: list[Round], test: Test) -> list[dict[str, Any]]:
    absences: list[tuple[int | None, str, str]] = [
        (record.number, one.client, one.cause) for record in rounds for one in record.absences
    ]
    absences += [(None, *outcome) for outcome in test.outcomes if isinstance(outcome, Failure)]
    return [{"round": number, "client": client, "cause": cause} for number, client, cause in absences]


def _rates_tried(method: Method) -> int | None:
    """How many learning rates lie behind the default; unknown where the user or a plugin chose one."""
    if method.settings.task != "reading" or method.settings.backbone in SCRATCH:
        return None  # a method's rates were tried on reading, with a transformer
    tried = vars(type(method)).get("rates_tried", ())
    default = method.defaults.get("train.learning_rate", TrainSettings().learning_rate)
    return len(tried) if tried and method.settings.train.learning_rate == default else None
