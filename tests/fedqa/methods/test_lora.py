import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForQuestionAnswering

import fedqa
from fedqa.experiment import load_settings
from fedqa.payload import read_payload
from fedqa.tasks.reading.windows import Query, lay_out


@pytest.mark.parametrize("family", ["roberta", "albert"])
def test_fedlora_exports_an_adapter_with_its_logits(backbone_of, tiny_changes, finish, tmp_path, family):
    changes = {"method": "fedlora", "backbone": backbone_of(family), "rounds": 1, "precision": "fp32"}
    changes["train.learning_rate"] = 0.02  # so that a few steps move the logits clearly
    folder = fedqa.export(finish(tmp_path / "run", tiny_changes | changes), "vet", tmp_path / "model")
    model, query = fedqa.Reader.load(folder).model, Query("The cat sat on the mat.", "Who sat?")
    (window,) = lay_out(model.backbone.tokenizer, model.settings.reading, query)[1]
    ours = model.head.span_logits(model.backbone.encode([window.tokens], model.patch)[0])[0, 0]
    stock = PeftModel.from_pretrained(
        AutoModelForQuestionAnswering.from_pretrained(backbone_of(family)), folder / "adapter"
    )
    inputs = {"input_ids": torch.tensor(window.tokens.ids)[None]}
    if family == "albert":
        inputs["token_type_ids"] = torch.tensor(window.tokens.types)[None]
    assert torch.allclose(stock.get_base_model()(**inputs).start_logits[0], ours, atol=1e-4)
    with stock.disable_adapter():
        assert not torch.allclose(stock.get_base_model()(**inputs).start_logits[0], ours, atol=1e-2)


def test_ffa_lora_leaves_a_where_the_seed_put_it(tiny_changes, finish, tmp_path):
    finish(
        tmp_path, tiny_changes | {"method": "ffa-lora", "rounds": 1, "topology": "ring", "client_share": 0.5}
    )
    models = [read_payload(path).weights for path in tmp_path.glob("clients/*/model.bin")]
    values = {name: {model[name].tobytes() for model in models} for name in models[0] if "lora_" in name}
    assert {(name.split(".")[-3], len(seen) > 1) for name, seen in values.items()} == {
        ("lora_A", False),
        ("lora_B", True),
    }


def test_a_methods_defaults_yield_to_the_users_and_do_not_follow_them_elsewhere():
    settings = load_settings(changes={"method": "fedlora", "train.learning_rate": 0.5})
    assert (settings.patch.kind, settings.patch.rank, settings.train.learning_rate) == ("lora", 8, 0.5)
    alone = load_settings(changes=settings.model_dump(exclude_unset=True) | {"method": "local"})
    assert (alone.patch.kind, alone.patch.rank, alone.train.learning_rate) == ("adapter", 16, 0.5)
