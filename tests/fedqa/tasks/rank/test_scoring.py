import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from experiments.tiny import FAMILIES
from fedqa.data.rank.question import Question
from fedqa.experiment import load_settings
from fedqa.model.backbone import Backbone
from fedqa.model.patch import Patch
from fedqa.model.trainable import Fixed
from fedqa.tasks.rank.head import ScoreHead
from fedqa.tasks.rank.scoring import bundle, pair_up, score_all

QUESTION = Question("1", "Who fed the cat?", tuple(("The vet fed it. " * n).strip() for n in (1, 40, 5)))


def untrained(folder, **changes):
    own = {
        "task": "rank",
        "backbone": str(folder),
        "precision": "fp32",
        "device": "cpu",
        "cache.gigabytes": 0,
    }
    settings = load_settings(changes=own | changes)
    backbone = Backbone(settings)
    return Fixed(settings, backbone, Patch("adapter"), ScoreHead(backbone.head_start)(None))


@pytest.mark.parametrize(
    ("family", "labels", "options"),
    [
        *((family, 1, {}) for family in FAMILIES),
        ("bert", 2, {}),
        ("modernbert", 1, {"classifier_pooling": "mean"}),
    ],
)
def test_untrained_scores_are_those_of_the_stock_model(cross_encoder_of, family, labels, options):
    folder = cross_encoder_of(family, labels, **options)
    model, pairs = untrained(folder), [(QUESTION.text, text) for text in QUESTION.candidates]
    assert model.backbone.has_head and model.backbone.packed == (family != "deberta-v2" and not options)
    batch = AutoTokenizer.from_pretrained(folder)(
        pairs, padding=True, truncation=True, max_length=128, return_tensors="pt"
    )
    logits = AutoModelForSequenceClassification.from_pretrained(folder)(**batch).logits.detach()
    expected = logits[:, 0] if labels == 1 else logits[:, 1] - logits[:, 0]
    np.testing.assert_allclose(next(score_all(model, [QUESTION])), expected, atol=1e-5)


def test_a_backbone_without_a_scoring_head_gets_the_same_one_everywhere(backbone_of):
    first, second = (untrained(backbone_of("bert")) for _ in range(2))
    assert not first.backbone.has_head
    assert np.array_equal(*(next(score_all(model, [QUESTION])) for model in (first, second)))


@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_neither_the_cache_nor_other_questions_change_a_bit(cross_encoder_of, tmp_path, precision):
    folder, other = cross_encoder_of("bert"), Question("2", QUESTION.text, QUESTION.candidates[:1])
    (expected,) = score_all(untrained(folder, precision=precision), [QUESTION])
    cached = untrained(folder, precision=precision, **{"cache.gigabytes": 1, "cache.folder": tmp_path})
    for _ in range(2):
        assert np.array_equal(list(score_all(cached, [other, QUESTION]))[1], expected)
    assert len(list(tmp_path.rglob("*.hidden"))) == 2


def test_narrowing_the_last_layer_keeps_a_patchs_gradient(cross_encoder_of, monkeypatch):
    def gradient(packed):
        backbone, random = untrained(cross_encoder_of("bert")).backbone, torch.Generator().manual_seed(0)
        down, up = (torch.randn(4, *shape, generator=random) / 4 for shape in ((4, 32), (32, 4)))
        pairs = pair_up(backbone.tokenizer, QUESTION, 64)
        backbone.pool([pairs[:1], pairs[1:]], Patch("adapter", down, up.requires_grad_())).sum().backward()
        assert backbone.packed == packed
        return up.grad

    narrowed = gradient(packed=True)
    monkeypatch.setattr(Backbone, "_try_packing", lambda *_, **__: None)
    torch.testing.assert_close(narrowed, gradient(packed=False), atol=1e-4, rtol=0)


def test_many_pairs_are_cut_into_passes_in_order():
    pairs = [range(400), range(624), range(100), range(1000)]
    assert bundle(pairs) == [pairs[:2], pairs[2:3], pairs[3:]]
