import pytest

from experiments.compare.request import Request
from experiments.compare.variants import list_variants
from fedqa.errors import InputError


def listed(has_head=True, **request):
    return {variant.name: variant for variant in list_variants(Request(**request), lambda _: has_head)}


def test_baselines_are_added_once_whatever_only_federating_or_training_needs():
    variants = listed(vary={"client_share": [0.5, 1], "train.epochs": [2, 3]}, seeds=3)
    assert [(name, len(variant.seeds)) for name, variant in variants.items() if variant.added] == [
        ("local, train.epochs=2", 3),
        ("zero-shot", 1),
        ("local, train.epochs=3", 3),
    ]
    alone = variants["hyper, client_share=0.5, train.epochs=3"].baselines["alone"].settings
    assert (alone.method, alone.train.epochs, alone.client_share) == ("local", 3, 1)


def test_a_single_variant_has_its_own_seeds_and_a_listed_baseline_is_used():
    variants = listed(
        vary={"method": ["local", "hyper"]}, also=[{"weighting": "equal", "seeds": "1"}], seeds=3
    )
    assert {name: len(variant.seeds) for name, variant in variants.items()} == {
        "local": 3,
        "hyper": 3,
        "hyper, weighting=equal": 1,
        "zero-shot": 1,
    }
    assert variants["hyper"].baselines["alone"] is variants["local"]


def test_a_backbone_without_a_head_has_no_untrained_baseline():
    assert list(listed(has_head=False)) == ["hyper", "local"]


def test_a_cell_is_named_by_its_settings_and_not_by_the_command():
    def stem(name, **request):
        return listed(**request)[name].trials[0].stem

    named = stem("hyper, rounds=2", vary={"rounds": ["2", "3"]})
    assert named == stem("hyper", changes={"rounds": 2, "target": 50, "threads": 1, "seed": 4})
    assert named != stem("hyper", changes={"rounds": 3})
    assert stem("hyper, threads=1", vary={"threads": [1]}) != stem("hyper, threads=2", vary={"threads": [2]})


def test_tuning_reaches_the_local_baseline_but_not_a_variant_with_its_own_value():
    variants = listed(tune={"train.epochs": [1, 2, 3]}, also=[{"train.epochs": 5}])
    assert {name: len(variant.trials) for name, variant in variants.items()} == {
        "hyper": 3,
        "hyper, train.epochs=5": 1,
        "local": 3,
        "zero-shot": 1,
        "local, train.epochs=5": 1,
    }


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"vary": {"round": [1]}}, "did you mean 'rounds'"),
        ({"vary": {"rounds": [1, 0]}}, "rounds=0"),
        ({"vary": {"method": "hyper"}}, "list of values"),
        ({"vary": {"rounds": ["1", ""]}}, "none of them empty"),
        ({"vary": {"target": [40, 50]}}, "--target"),
        ({"vary": {"rounds": [1]}, "tune": {"rounds": [2]}}, "both varied and tuned"),
        ({"tune": {"data.split_seed": [1, 2]}}, "cannot be tuned"),
        ({"also": [{"seeds": "two"}]}, "seeds must be a whole number"),
        ({"seeds": 0}, "seeds must be a whole number"),
        ({"folds": 1}, "--folds must be"),
        ({"folds": 3, "changes": {"data.fold": 1}}, "sets data.fold itself"),
    ],
)
def test_bad_requests_name_their_cause(request_, cause):
    with pytest.raises(InputError, match=cause):
        listed(**request_)
