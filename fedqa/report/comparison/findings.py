"""A comparison's result in plain words."""

from collections import Counter

from fedqa.report.comparison.results import LEAST_GAIN, Comparison, Variant, Verdict
from fedqa.report.formats import counted, uncapital
from fedqa.systems import SCRATCH
from fedqa.systems.declaration import System
from fedqa.systems.reading import READING

VERDICTS = {"federate": "federate", "do not": "do not", "too little data": "too little data to tell"}


def floor_role(system: System) -> str:
    return "abstaining" if system is READING else "floor"


def baselines(system: System) -> dict[str, str]:
    """By role, what federating must beat."""
    floor = "always abstaining" if system is READING else uncapital(system.floor)
    return {"alone": "training alone", "untrained": "the untrained model", floor_role(system): floor}


def headline(comparison: Comparison) -> str:
    if not (total := len(comparison.verdicts)):
        return "No variant federates, so there is no verdict."
    tally = Counter(verdict.verdict for verdict in comparison.verdicts.values())
    if tally["too little data"] == total:
        return "There is too little data to tell whether federating pays."
    sentences = []
    if tally["federate"] or tally["do not"] == total:
        share = "every client" if tally["federate"] == total else "no client"
        if 0 < tally["federate"] < total:
            share = f"{tally['federate']:,} of {total:,} clients"
        sentences.append(f"Federating pays for {share}.")
    if 0 < (count := tally["do not"]) < total:
        sentences.append(
            f"It does not for {count:,}."
            if sentences
            else f"Federating does not pay for {count:,} of {total:,} clients."
        )
    if count := tally["too little data"]:
        sentences.append(f"For {count:,} there is too little data to tell.")
    return " ".join(sentences)


def reason(verdict: Verdict, passages: int, seeds: int, system: System) -> str:
    if verdict.verdict == "federate":
        return "beats every baseline"
    if needs := verdict.needs:
        more = [f"about {counted(_roughly(needs.passages), f'test {system.unit}')} (now {passages:,})"] * (
            needs.passages > passages
        )
        more += [f"{_roughly(needs.seeds):,} seeds (now {seeds})"] * (needs.seeds > seeds)
        return f"{' and '.join(more)} would tell"
    if worse := [role for role in verdict.because if (verdict.against[role].interval or (0, 0))[1] < 0]:
        return f"worse than {_named(worse, system)}"
    return f"gains under {LEAST_GAIN:g} {system.label} over {_named(verdict.because, system)}"


def cautions(comparison: Comparison) -> list[str]:
    """What a reader must know before trusting the figures."""
    lead, variants, notes = comparison.lead, comparison.variants, []
    if single := [one for one in variants if len(one.seeds) == 1 and len(one.rounds) > 1]:
        advice = "Another seed could change the result; add --seeds 3."
        if len(lead.seeds) > 1:
            advice = f"The differences take that noise to be as large as that of {lead.name}."
        notes.append(f"One seed leaves the seed noise unmeasured for: {_listed(single)}. {advice}")
    if unpaired := [one for one in variants if not one.paired]:
        notes.append(
            f"Tested on other turns than {lead.name}: {_listed(unpaired)}. Their differences from it are not "
            "paired, have no interval, and may come from the test alone."
        )
    if gold := [one for one in variants if one.reads and one.history == "gold"]:
        notes.append(f"Unrealistic, since they read the correct earlier answers: {_listed(gold)}.")
    if comparison.verdicts and "untrained" not in lead.baselines:
        lack = "has no QA head" if comparison.reads else "has no trained head for this task"
        lack = "is not pretrained" if lead.backbone in SCRATCH else lack
        notes.append(f"The backbone {lack}, so there is no untrained model to beat.")
    if len(precisions := {precision for one in variants for precision in one.precisions}) > 1:
        notes.append(f"The runs differ in precision: {', '.join(sorted(precisions))}.")
    return notes


def _named(roles: list[str], system: System) -> str:
    return " and ".join(baselines(system)[role] for role in roles)


def _listed(variants: list[Variant]) -> str:
    return "; ".join(variant.name for variant in variants)


def _roughly(count: int) -> int:
    """Up to two figures."""
    unit = 10 ** max(0, len(str(count)) - 2)
    return -(-count // unit) * unit
