import json
import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from experiments.tiny import FAMILIES
from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.model.backbone import Backbone
from fedqa.model.hardware import is_fast
from fedqa.model.patch import Patch

PRECISIONS = ["fp32", "bf16", *["int8"] * is_fast("int8", torch.device("cpu"))]
QUESTION = "Who fed the cat?"
TEXTS = [" The vet fed the cat at noon." * times for times in (1, 14, 5)]


def load(folder, **changes):
    changes = {"backbone": str(folder), "precision": "fp32", "device": "cpu", "cache.gigabytes": 0} | changes
    return Backbone(load_settings(changes=changes))


def inputs_of(backbone):
    tokenizer = backbone.tokenizer
    return [tokenizer.pair(tokenizer.ids(QUESTION), tokenizer.ids(text)) for text in TEXTS]


def random_patch(backbone, kind="adapter"):
    sites, random = backbone.stack.sites, torch.Generator().manual_seed(0)
    down = torch.randn(len(sites), 4, 32, generator=random) / 4
    return Patch(kind, down, torch.randn(len(sites), sites[0].out_features, 4, generator=random) / 4)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_batch_gives_the_logits_of_stock_forward_passes(backbone_of, family):
    backbone = load(backbone_of(family))
    assert backbone.packed == (family != "deberta-v2")
    stock = AutoModelForQuestionAnswering.from_pretrained(backbone_of(family)).eval()
    tokenizer = AutoTokenizer.from_pretrained(backbone_of(family))
    for text, features in zip(TEXTS, backbone.encode(inputs_of(backbone), None), strict=True):
        expected = stock(**tokenizer(QUESTION, text, return_tensors="pt"))
        logits = torch.nn.functional.linear(features, **backbone.head_start)
        expected = torch.cat([expected.start_logits, expected.end_logits]).T
        torch.testing.assert_close(logits, expected, atol=1e-4, rtol=0)
    assert max(map(len, inputs_of(backbone))) > 64, "longer than the local windows"


@pytest.mark.parametrize("kind", ["adapter", "lora"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_patch_changes_the_features_whatever_the_batch_mates(backbone_of, family, kind):
    backbone = load(backbone_of(family), **{"patch.kind": kind})
    inputs, patch = inputs_of(backbone), random_patch(backbone, kind)
    for tokens, together in zip(inputs, backbone.encode(inputs, patch), strict=True):
        torch.testing.assert_close(backbone.encode([tokens], patch)[0], together, atol=1e-4, rtol=0)
        assert (backbone.encode([tokens], None)[0] - together).abs().max() > 0.01


@pytest.mark.parametrize("family", FAMILIES)
def test_adapters_follow_attention_and_feed_forward_of_the_upper_layers(backbone_of, family):
    backbone = load(backbone_of(family), **{"patch.layers": 1})
    names = {module: name for name, module in backbone.pretrained.model.named_modules()}
    attention, feed_forward = backbone.stack.sites
    assert "att" in names[attention] and attention.in_features == 32
    assert feed_forward.in_features == 64
    assert family == "albert" or ".3." in names[attention]


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_cache_hit_changes_no_bit(tiny_backbone, tmp_path, precision):
    cached = load(tiny_backbone, precision=precision, **{"cache.gigabytes": 1, "cache.folder": tmp_path})
    inputs, patch = inputs_of(cached), random_patch(cached)
    expected = load(tiny_backbone, precision=precision).encode(inputs, patch)
    cached.encode(inputs[1:2], None)
    for _ in range(2):
        assert all(map(torch.equal, cached.encode(inputs, patch), expected))
    assert len(list(tmp_path.rglob("*.hidden"))) == 3


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("family", ["roberta", "modernbert", "deberta-v2"])
def test_each_precision_stays_near_plain_torch_in_features_and_gradients(
    backbone_of, monkeypatch, family, precision
):
    def features_and_gradient(backbone):
        patch = random_patch(backbone)
        features = torch.cat(
            backbone.encode(inputs_of(backbone), Patch("adapter", patch.down, patch.up.requires_grad_()))
        )
        features[:, 0].sum().backward()
        return features.detach(), patch.up.grad

    fast = features_and_gradient(load(backbone_of(family), precision=precision))
    monkeypatch.setattr("fedqa.model.backbone.has_onednn", lambda *_: False)
    for got, expected in zip(fast, features_and_gradient(load(backbone_of(family))), strict=True):
        error = (got - expected).norm() / expected.norm()
        assert error < 1e-5 if precision == "fp32" else 1e-4 < error < 0.1


def test_other_weights_or_precision_never_hit_the_cache(backbone_of, tmp_path):
    cache = {"cache.gigabytes": 1, "cache.folder": tmp_path}
    variants = [{}, {"precision": "bf16"}, {"patch.layers": 1}, {"backbone": backbone_of("modernbert")}]
    inputs = inputs_of(load(backbone_of("roberta")))[:1]
    for changes in variants:
        load(backbone_of("roberta"), **cache | changes).encode(inputs, None)
    assert len(list(tmp_path.rglob("*.hidden"))) == len(variants)


@pytest.mark.parametrize("family", ["roberta", "modernbert"])
def test_dropped_tokens_leave_after_the_lower_layers(backbone_of, family):
    backbone = load(backbone_of(family))
    tokens = inputs_of(backbone)[1]
    whole = backbone.encode([tokens], None)[0]
    assert torch.equal(backbone.encode([tokens], None, [np.arange(len(tokens))])[0], whole)
    places = np.delete(np.arange(len(tokens)), np.s_[30:40])
    (fewer,) = backbone.encode([tokens], None, [places])
    assert torch.cosine_similarity(fewer, whole[places]).min() > 0.9


def test_a_backbone_without_a_head_gets_the_same_one_everywhere(backbone_of):
    first, second = (load(backbone_of("bert", head=False)) for _ in range(2))
    assert not first.pretrained.has_head and load(backbone_of("bert")).pretrained.has_head
    assert torch.equal(first.head_start["weight"], second.head_start["weight"])


def test_a_checkpoint_that_lacks_layers_is_refused(tiny_backbone, tmp_path):
    folder = shutil.copytree(tiny_backbone, tmp_path / "deeper")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 5}))
    with pytest.raises(InputError, match="lacks weights of its encoder"):
        load(folder)


def test_more_patched_layers_than_there_are_is_refused(tiny_backbone):
    with pytest.raises(InputError, match="has 4 layers"):
        load(tiny_backbone, **{"patch.layers": 5})
