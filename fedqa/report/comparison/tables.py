"""A comparison's tables, each defined once for the page, the terminal and the files."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fedqa.report.comparison.findings import VERDICTS, baselines, reason
from fedqa.report.comparison.histories import Matrix, history_matrices
from fedqa.report.comparison.results import Comparison, Cost, Difference, Variant
from fedqa.report.findings import change
from fedqa.report.formats import ABSENT, capital, duration, interval, number, size
from fedqa.report.results import Interval


class Entry(NamedTuple):
    head: str
    text: str
    values: dict[str, object]
    """The same for a spreadsheet: unrounded, with one figure to a column."""
    prose: bool = False
    aside: str = ""
    """What the page puts on a second line."""

    @property
    def line(self) -> str:
        return f"{self.text} ({self.aside})" if self.aside else self.text


Table = list[list[Entry]]


def tables(comparison: Comparison) -> dict[str, Table]:
    """By name. One that there is nothing to say in has no rows."""
    variants, lead, system = comparison.variants, comparison.lead, comparison.system
    return {
        "verdicts": [_verdict(lead, client) for client in comparison.verdicts],
        "scores": [_scores(variant) for variant in variants],
        "differences": [_lead_over(one, one.reference_gain) for one in variants if one.reference_gain],
        "histories": _histories(history_matrices(comparison)),
        "costs": [_costs(variant) for variant in variants],
        "targets": [
            _target(variant, variant.targets[place], lead_cost)
            for place, lead_cost in enumerate(lead.targets)
            for variant in variants
        ],
        "clients": [
            _client(variants, name)
            for name in dict.fromkeys(name for one in variants for name in one.clients)
        ],
        "tuning": [
            [
                _words("Variant", variant.name),
                _words("Trial", ", ".join(f"{key}={value}" for key, value in trial.changes.items())),
                *[_figure("Fold", "fold", trial.fold, "d")] * bool(comparison.folds),
                _figure(f"Validation {system.label}", f"validation_{system.key}", trial.validation_score),
                _words(
                    "Outcome",
                    "chosen" if trial.chosen else "failed" if trial.validation_score is None else "",
                ),
            ]
            for variant in variants
            for trial in variant.tuning
        ],
    }


def _verdict(lead: Variant, client: str) -> list[Entry]:
    verdict, scores, system = lead.verdicts[client], lead.clients[client], lead.system
    return [
        _words("Client", client),
        _words("Verdict", VERDICTS[verdict.verdict]),
        _figure(capital(system.label), system.key, scores.score),
        *(
            _difference(f"Over {role}", role, verdict.against[role])
            for role in baselines(system)
            if role in verdict.against
        ),
        _words("Why", reason(verdict, scores.test_passages, len(lead.seeds), system)),
    ]


def _scores(variant: Variant) -> list[Entry]:
    worst, system = variant.clients[variant.worst_client].score, variant.system
    of_reading = [
        _figure("Answerable F1", "answerable_f1", variant.answerable_score),
        _figure("Answered", "answered", variant.answered, ".0%"),
    ]
    return [
        _words("Variant", variant.name),
        _figure("Seeds", "seeds", len(variant.seeds), "d"),
        _figure(capital(system.label), system.key, variant.score),
        Entry("95% interval", interval(variant.score_interval), _ends(system.key, variant.score_interval)),
        *of_reading * variant.reads,
        *(_figure(capital(system.scores[key]), key, score) for key, score in variant.others.items()),
        Entry(
            "Worst client",
            f"{worst:.1f} ({variant.worst_client})",
            {f"worst_{system.key}": worst, "worst_client": variant.worst_client},
            prose=True,
        ),
    ]


def _lead_over(variant: Variant, gain: Difference) -> list[Entry]:
    finding = change(gain.interval) or f"too few {variant.system.unit}s" if variant.paired else "not paired"
    return [
        _words("Against", variant.name),
        _difference(f"Difference in {variant.system.label}", "difference", gain),
        _words("Finding", finding),
    ]


def _histories(matrices: dict[str, Matrix]) -> Table:
    columns = dict.fromkeys(evaluated for matrix in matrices.values() for _, evaluated in matrix)
    return [
        _trained_on(name, trained, {column: matrix.get((trained, column)) for column in columns})
        for name, matrix in matrices.items()
        for trained in dict.fromkeys(trained for trained, _ in matrix)
    ]


def _trained_on(name: str, trained: str, evaluated: dict[str, Variant | None]) -> list[Entry]:
    def cell(history: str, variant: Variant | None) -> Entry:
        score, bounds = (variant.score, variant.score_interval) if variant else (None, None)
        values = {history: score} | _ends(history, bounds)
        return Entry(
            f"Evaluated with {history}", number(score), values, aside=interval(bounds) if bounds else ""
        )

    present = [variant for variant in evaluated.values() if variant]
    turns = min(sum(client.scored_turns for client in one.clients.values()) for one in present)
    return [
        _words("Variant", name),
        Entry("Trained with", trained, {"train_history": trained}, prose=True),
        *(cell(history, variant) for history, variant in evaluated.items()),
        _figure("Questions", "scored_turns", turns, ","),
        _figure("Seeds", "seeds", min(len(variant.seeds) for variant in present), "d"),
    ]


def _costs(variant: Variant) -> list[Entry]:
    return [
        _words("Variant", variant.name),
        _figure("Tuning budget", "tuning_budget", variant.tuning_budget, "d"),
        _figure("Trainable", "trainable_parameters", variant.trainable_parameters, ","),
        _figure("Shared", "shared_parameters", variant.shared_parameters, ","),
        _figure("Time", "seconds", variant.seconds, duration),
        _figure("Traffic", "bytes", variant.bytes, size),
        _figure("Transfer", "transfer_seconds", variant.transfer_seconds, duration),
    ]


def _target(variant: Variant, cost: Cost, lead_cost: Cost) -> list[Entry]:
    spent = (cost.reached or cost.more_than or cost).model_dump()

    def figure(head: str, key: str, form: str | Callable[[Any], str]) -> Entry:
        # "More than nothing" would bound nothing.
        entry = _figure(head, key, spent.get(key) if cost.reached else spent.get(key) or None, form)
        value = entry.values[key]
        text = (
            entry.text
            if cost.reached or value is None
            else f"{'more than' if key == 'bytes' else '>'} {entry.text}"
        )
        return Entry(
            head,
            text,
            {key: value if cost.reached else None, f"{key}_more_than": None if cost.reached else value},
        )

    return [
        _figure("Target", "target", cost.target, "g"),
        _words("Variant", variant.name),
        _words("Reached", "yes" if cost.reached else "no"),
        figure("Rounds", "round", "d"),
        figure("Bytes", "bytes", size),
        figure("Models", "models", ","),
        figure("Transfer", "transfer_seconds", duration),
        Entry(
            "Relative bytes",
            ratio := _ratio(cost, lead_cost),
            {"relative_bytes": None if ratio == ABSENT else ratio},
        ),
    ]


def _ratio(cost: Cost, lead_cost: Cost) -> str:
    ours, theirs = (one.reached or one.more_than for one in (cost, lead_cost))
    if not (ours and theirs and ours.bytes and theirs.bytes) or not (cost.reached or lead_cost.reached):
        return ABSENT
    bound = "> " if not cost.reached else "< " if not lead_cost.reached else ""
    ratio = ours.bytes / theirs.bytes
    return f"{bound}{ratio:{',.0f' if ratio >= 100 else '.3g'}}×"


def _client(variants: list[Variant], name: str) -> list[Entry]:
    scores = {one.name: one.clients[name].score if name in one.clients else None for one in variants}
    return [_words("Client", name), *(_figure(variant, variant, score) for variant, score in scores.items())]


def _words(head: str, text: str) -> Entry:
    return Entry(head, text, {head.lower(): text}, prose=True)


def _figure(head: str, key: str, value: float | None, form: str | Callable[[Any], str] = ".1f") -> Entry:
    return Entry(head, number(value, form) if isinstance(form, str) else form(value), {key: value})


def _difference(head: str, key: str, gain: Difference) -> Entry:
    values = {key: gain.difference} | _ends(key, gain.interval)
    return Entry(
        head,
        f"{gain.difference:+.1f}",
        values,
        aside=interval(gain.interval, "+.1f") if gain.interval else "",
    )


def _ends(key: str, bounds: Interval | None) -> dict[str, object]:
    return {f"{key}_low": bounds and bounds[0], f"{key}_high": bounds and bounds[1]}
