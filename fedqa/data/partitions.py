"""Dealing the data to clients anew, for studies. A passage always goes whole to one client."""

import difflib
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from random import Random

from fedqa.config import DataSettings
from fedqa.data.columns import field_name
from fedqa.data.item import Item
from fedqa.data.names import spellings
from fedqa.data.splits import SPLITS, by_passage
from fedqa.errors import InputError
from fedqa.seeds import derive_seed

Holdings = dict[str, dict[str, list[Item]]]
"""Dialogues by client and by the split of their file. What is yet to be split is under "train"."""

Passage = list[Item]
Groups = dict[str, list[Passage]]
Deal = Iterator[tuple[int, list[Passage]]]


def deals_anew(data: DataSettings) -> bool:
    return data.partition != "domain" or bool(data.client_count)


def partition(sources: Holdings, data: DataSettings) -> Holdings:
    """`sources` itself, unless the settings ask for other clients. Official splits are dealt one by one."""
    _check(data)
    if not deals_anew(data):
        return sources
    splits = {frozenset(given) for given in sources.values()}
    if len(splits) > 1:
        raise InputError("to be partitioned, all clients need files for the same splits")
    groups = {split: _groups(sources, split, data) for split in SPLITS if split in next(iter(splits))}
    clients: Holdings = defaultdict(lambda: {split: [] for split in groups})
    if not data.client_count:
        for split, its_groups in groups.items():
            for value, passages in its_groups.items():
                clients[value][split] += (dialogue for passage in passages for dialogue in passage)
        return clients

    count, total = data.client_count, sum(map(len, groups["train"].values()))
    if total < count:
        unit = next(iter(sources.values()))["train"][0].unit
        raise InputError(f"data.client_count={count} is more than the {total} {unit}s that there are")
    names = [f"client-{number:0{len(str(count))}}" for number in range(1, count + 1)]
    clients = {name: clients[name] for name in names}
    sizes = _sizes(count, data)
    owners: dict[str, list[int]] = {}
    for split, its_groups in groups.items():
        if data.dirichlet:
            deal = _deal_mixed(its_groups, sizes, data.dirichlet, data.split_seed)
        elif len(groups["train"]) >= count:
            deal = _deal_whole(its_groups, sizes, owners)
        else:
            deal = _deal_divided(its_groups, sizes, owners)
        for client, passages in deal:
            clients[names[client]][split] += (dialogue for passage in passages for dialogue in passage)
    return clients


def _check(data: DataSettings) -> None:
    if data.partition == "iid" and data.dirichlet:
        raise InputError("data.dirichlet mixes the values of a field, and data.partition=iid has none")
    for setting, is_on in (
        ("partition=iid", data.partition == "iid"),
        ("dirichlet", data.dirichlet),
        ("size_skew", data.size_skew),
    ):
        if is_on and not data.client_count:
            raise InputError(f"data.{setting} needs data.client_count")


def _groups(sources: Holdings, split: str, data: DataSettings) -> Groups:
    """Passages under their commonest value of the partition's field, all in a seeded order."""
    field = field_name(data.partition)
    dialogues = [dialogue for label in sorted(sources) for dialogue in sources[label][split]]
    domains = {id(dialogue): label for label, given in sources.items() for dialogue in given[split]}
    known = {"domain", "article", "iid"}.union(*(dialogue.fields for dialogue in dialogues))
    if field not in known:
        nearest = difflib.get_close_matches(field, known, n=1, cutoff=0)[0]
        raise InputError(
            f"data.partition: no record has a field '{data.partition}'; did you mean '{nearest}'?"
        )

    everything = (one for given in sources.values() for part in given.values() for one in part)
    spelt = spellings((one.fields["domain"] for one in everything if "domain" in one.fields), sources)

    def value(dialogue: Item, key: int) -> str:
        if field == "domain":
            return spelt.get(dialogue.fields.get("domain", ""), domains[id(dialogue)])
        if field == "article":
            return dialogue.fields.get("article") or f"passage-{key:x}"
        return "" if field == "iid" else dialogue.fields.get(field, f"no-{field}")

    passages = by_passage(dialogues)
    groups = defaultdict(list)
    for key in sorted(passages, key=lambda key: derive_seed(data.split_seed, "partition", key)):
        values = Counter(value(dialogue, key) for dialogue in passages[key])
        groups[max(sorted(values), key=values.__getitem__)].append(passages[key])
    return groups


def _sizes(count: int, data: DataSettings) -> list[float]:
    random = Random(derive_seed(data.split_seed, "sizes"))
    logarithms = [random.gauss(0, data.size_skew) for _ in range(count)]
    largest = max(logarithms)
    return [math.exp(max(logarithm - largest, -100)) for logarithm in logarithms]


def _deal_whole(groups: Groups, sizes: Sequence[float], owners: dict[str, list[int]]) -> Deal:
    """Each value, largest first, to the client furthest below its size. `owners` holds for later splits."""
    loads = [0] * len(sizes)
    for value in [value for value in groups if value in owners]:
        loads[owners[value][0]] += len(groups[value])
        yield owners[value][0], groups[value]

    def fullness(client: int) -> tuple[bool, float, int]:
        """Those who cannot yet fill every split come first."""
        short = loads[client] < len(SPLITS)
        return not short, loads[client] if short else loads[client] / sizes[client], client

    queue = sorted(map(fullness, range(len(sizes))))
    for value in sorted((value for value in groups if value not in owners), key=lambda v: -len(groups[v])):
        client = queue[0][-1]
        owners[value] = [client]
        loads[client] += len(groups[value])
        heapq.heapreplace(queue, fullness(client))
        yield client, groups[value]


def _deal_divided(groups: Groups, sizes: Sequence[float], owners: dict[str, list[int]]) -> Deal:
    """With more clients than values, each value is divided among clients of its own."""
    everyone = range(len(sizes))
    if not owners:
        pieces = _pieces(len(sizes), [len(passages) for passages in groups.values()], least=1)
        owners.update((value, list(everyone[piece])) for value, piece in zip(groups, pieces, strict=True))
    for value, passages in groups.items():
        clients = owners.get(value, everyone)
        pieces = _pieces(len(passages), [sizes[client] for client in clients], least=len(SPLITS))
        yield from ((client, passages[piece]) for client, piece in zip(clients, pieces, strict=True))


def _deal_mixed(groups: Groups, sizes: Sequence[float], concentration: float, seed: int) -> Deal:
    """Each client draws its mix of values from a Dirichlet, and fills its size from what is left."""
    left = {value: list(passages) for value, passages in groups.items()}
    mixes = {}
    for value in left:
        draws = Random(derive_seed(seed, "mix", value))
        # A Dirichlet is normalised gamma draws; at a low concentration they underflow to 0.
        mixes[value] = [draws.gammavariate(concentration, 1) + 1e-300 for _ in sizes]
    pieces = _pieces(sum(map(len, left.values())), sizes, least=len(SPLITS))
    seats = [client for client, piece in enumerate(pieces) for _ in range(piece.start, piece.stop)]
    random = Random(derive_seed(seed, "seats"))
    random.shuffle(seats)
    for client in seats:
        [value] = random.choices(list(left), [mixes[value][client] for value in left])
        yield client, [left[value].pop()]
        if not left[value]:
            del left[value]


def _pieces(total: int, weights: Sequence[float], least: int) -> list[slice]:
    """`total` items cut in proportion to `weights`, after each piece has its `least`, if there are enough."""
    least = min(least, total // len(weights))
    spare, sums = total - least * len(weights), [0, *accumulate(weights)]
    cuts = [least * index + round(spare * running / sums[-1]) for index, running in enumerate(sums)]
    return [slice(*bounds) for bounds in pairwise(cuts)]
