import pytest

from fedqa.report.comparison.results import Comparison


def gain(difference, reach):
    return {
        "difference": difference,
        "interval": [difference - reach, difference + reach],
        "seeds_measured": True,
    }


@pytest.fixture
def variant_of():
    """Its validation score climbs from 40 to `f1` in two rounds, at `step` bytes for each model sent."""

    def variant(name, f1, step, clients=("a", "b", "c"), seeds=3, **fields):
        scores = {"f1": f1, "answerable_f1": f1 + 2, "answered": 0.9, "em": f1 - 10, "floor_f1": 12}
        rounds = [
            {"round": number, "score": 40 + (f1 - 40) * number / 2, "bytes": step and step * models}
            | {"models": step and models}
            for number, models in enumerate((3, 9, 15))
        ]
        return {
            **scores,
            "name": name,
            "method": name.partition(",")[0],
            "changes": {},
            "added": False,
            "history": "combined",
            "backbone": "tiny",
            "precisions": ["fp32"],
            "seeds": list(range(seeds)),
            "runs": [],
            "f1_interval": [f1 - 3, f1 + 3],
            "f1_by_seed": [f1 + seed - (seeds - 1) / 2 for seed in range(seeds)],
            "worst_client": clients[0],
            "clients": {client: scores | {"test_passages": 8, "scored_turns": 80} for client in clients},
            "tuning_budget": None,
            "tuning": [],
            "trainable_parameters": 50_000,
            "shared_parameters": step and step // 4,
            "seconds": 600,
            "bytes": step and step * 15,
            "rounds": rounds,
            "paired": True,
            "reference_gain": gain(58 - f1, 2),
            "baselines": {},
            "verdicts": {},
        } | fields

    return variant


@pytest.fixture
def comparison_of(variant_of):
    def comparison(clients=("a", "b", "c"), others=()):
        rest = {"untrained": gain(18, 5), "abstaining": gain(46, 8)}
        kinds = [
            {"verdict": "federate", "because": [], "against": {"alone": gain(6, 3)} | rest},
            {"verdict": "do not", "because": ["alone"], "against": {"alone": gain(-4, 3)} | rest},
            {"verdict": "too little data", "because": ["alone"], "against": {"alone": gain(1, 4)} | rest}
            | {"needs": {"passages": 123, "seeds": 3}},
        ]
        verdicts = dict(zip(clients, kinds, strict=False))
        baselines = {"alone": "local", "untrained": "zero-shot"}
        variants = [
            variant_of(
                "hyper", 58, 1000, clients, reference_gain=None, verdicts=verdicts, baselines=baselines
            ),
            variant_of("local", 52, 0, clients),
            variant_of("fedlora", 50, 100_000, clients, seeds=1),
            variant_of("central", 60, None, clients),
            *others,
        ]
        return Comparison(format=1, reference="hyper", verdicts=verdicts, folds=None, variants=variants)

    return comparison
