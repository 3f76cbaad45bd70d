from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fedqa.config import DataSettings
from fedqa.data.partitions import partition
from fedqa.errors import InputError


@pytest.fixture(scope="module")
def sources(dialogue):
    """Four domains of 60 passages, in articles of five. A passage's two dialogues differ in `tone`."""
    return {
        domain: {
            "train": [
                dialogue(
                    f"{domain}{n}{tone}",
                    f"{domain} {n}",
                    article=f"{domain}{n // 5}",
                    tone=tone,
                    shop=f"s{n % 3}",
                )
                for n in range(60)
                for tone in "xy"
            ]
        }
        for domain in "abcd"
    }


def deal(sources, **settings):
    return {name: given["train"] for name, given in partition(sources, DataSettings(**settings)).items()}


def purity(clients):
    return sum(max(Counter(d.id[0] for d in held).values()) for held in clients.values()) / 480


@settings(max_examples=60)
@given(
    st.sampled_from(["domain", "article", "iid", "shop", "tone"]),
    st.integers(1, 40),
    st.sampled_from([None, 1e-4, 0.5, 100]),
    st.sampled_from([0, 1, 500]),
    st.integers(0, 99),
)
def test_every_passage_goes_whole_to_one_client_and_each_can_be_split(
    sources, by, count, dirichlet, skew, seed
):
    dirichlet = None if by == "iid" else dirichlet
    clients = deal(
        sources, partition=by, client_count=count, dirichlet=dirichlet, size_skew=skew, split_seed=seed
    )
    passages = [{d.passage for d in held} for held in clients.values()]
    assert len(clients) == count
    assert len({d.id for held in clients.values() for d in held}) == sum(map(len, clients.values())) == 480
    assert sum(map(len, passages)) == 240
    assert min(map(len, passages)) >= 3


def test_a_field_gives_one_client_for_each_value(sources):
    clients = deal(sources, partition="Shop")
    assert {name: {d.fields["shop"] for d in held} for name, held in clients.items()} == {
        shop: {shop} for shop in ("s0", "s1", "s2")
    }


def test_articles_stay_whole(sources):
    clients = deal(sources, partition="article", client_count=6)
    assert [len({d.fields["article"] for d in held}) for held in clients.values()] == [8] * 6


def test_mixing_ranges_from_one_domain_each_to_iid(sources):
    assert purity(deal(sources, client_count=8)) == 1
    assert purity(deal(sources, client_count=8, dirichlet=0.01)) > 0.65
    assert purity(deal(sources, client_count=8, dirichlet=100)) < 0.45
    assert purity(deal(sources, client_count=8, partition="iid")) < 0.45


def test_sizes_are_equal_unless_skewed(sources):
    assert {len(held) for held in deal(sources, partition="iid", client_count=8).values()} == {60}
    sizes = [len(held) for held in deal(sources, partition="iid", client_count=8, size_skew=1.5).values()]
    assert max(sizes) > 4 * min(sizes)


def test_the_split_seed_decides_the_deal(sources):
    first, again, other = (deal(sources, client_count=5, dirichlet=1, split_seed=seed) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("count", [2, 8])
def test_a_client_has_the_same_domains_in_each_official_split(dialogue, count):
    def file(split, sizes):
        return [
            dialogue(n, f"{split} {d} {n}", domain=d)
            for d, size in zip("abcd", sizes, strict=True)
            for n in range(size)
        ]

    official = {"all": {"train": file("train", (20, 21, 22, 23)), "test": file("test", (9, 4, 8, 5))}}
    for held in partition(official, DataSettings(client_count=count)).values():
        assert {d.fields["domain"] for d in held["train"]} == {d.fields["domain"] for d in held["test"]}
        assert all(d.passage.startswith(split) for split in held for d in held[split])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"partition": "iid"}, "partition=iid needs data.client_count"),
        ({"dirichlet": 1}, "dirichlet needs data.client_count"),
        ({"size_skew": 1}, "size_skew needs data.client_count"),
        ({"partition": "iid", "dirichlet": 1, "client_count": 2}, "iid has none"),
        ({"partition": "shops"}, "did you mean 'shop'"),
        ({"client_count": 241}, "more than the 240 passages"),
    ],
)
def test_a_partition_that_cannot_be_made_names_its_setting(sources, settings, message):
    with pytest.raises(InputError, match=message):
        deal(sources, **settings)
