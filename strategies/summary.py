"""A run's results as summary.json, rounds.csv and ledger.csv."""

from pathlib import Path
from statistics import fmean
from typing import Any

from fedqa.config import Settings
from fedqa.files import write_csv, write_json
from fedqa.scores.intervals import macro_interval, within_scale
from strategies.handshake import RUN_FORMAT
from strategies.ledger import Message, Round, costs


def summarise(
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
        **over_clients(list(clients.values())),
        "bytes_up": sum(message.bytes for message in counted if message.direction == "up"),
        "bytes_down": sum(message.bytes for message in counted if message.direction == "down"),
        "bytes_other": sum(message.bytes for message in messages) - sum(message.bytes for message in counted),
        "target": {"value": settings.target} | {key: cost.get(key) for key in ("round", "bytes", "models")},
        "rounds": curve,
        "clients": clients,
    }


def write_results(folder: Path, summary: dict[str, Any], messages: list[Message]) -> None:
    scores = [(point["round"], *client) for point in summary["rounds"] for client in point["clients"].items()]
    write_csv(folder / "rounds.csv", ("round", "client", "score"), scores)
    write_csv(folder / "ledger.csv", Message._fields, messages)
    write_json(folder / "summary.json", summary)


def over_clients(clients: list[dict[str, Any]]) -> dict[str, Any]:
    def column(key: str) -> list[Any]:
        return [client[key] for client in clients]

    f1, passages = fmean(column("f1")), column("test_passages")
    untrained = None if None in column("untrained_f1") else fmean(column("untrained_f1"))
    gain = None if untrained is None else macro_interval(f1 - untrained, column("gain_error"), passages)
    return {
        "macro_f1": f1,
        "macro_f1_interval": within_scale(macro_interval(f1, column("f1_error"), passages)),
        "macro_untrained_f1": untrained,
        "macro_floor_f1": fmean(column("floor_f1")),
        "macro_gain_interval": within_scale(gain, -100),
        "pooled_f1": fmean(column("f1"), column("scored_turns")),
        "pooled_em": fmean(column("em"), column("scored_turns")),
    }
