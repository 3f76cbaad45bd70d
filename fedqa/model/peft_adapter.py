"""A LoRA patch and the span head as an adapter that stock peft loads."""

from pathlib import Path

import torch

from fedqa.config import Settings
from fedqa.model.anatomy import trace_anatomy
from fedqa.model.source import load_pretrained
from fedqa.payload import Payload


def save_peft_adapter(packed: Payload, folder: Path) -> bool:
    """False for an encoder whose layers share weights: peft cannot patch those apart."""
    from peft import LoraConfig, get_peft_model  # slow to import, and needed only here

    settings = Settings.model_validate(packed.fields["settings"])
    model = load_pretrained(settings.backbone, packed.fields["revision"]).model
    anatomy = trace_anatomy(model, lambda: model(input_ids=torch.zeros(1, 4, dtype=torch.long)))
    assert anatomy and settings.patch.layers, "the run found the layers and recorded how many it patched"
    if len(set(anatomy.layers)) < len(anatomy.layers):
        return False
    tensors = {name: torch.tensor(array) for name, array in packed.weights.items()}
    anatomy.classifier.load_state_dict(
        {"weight": tensors["head.span_weight"], "bias": tensors["head.span_bias"]}
    )
    names = {module: name for name, module in model.named_modules()}
    targets = [names[site] for layer in anatomy.sites["lora"][-settings.patch.layers :] for site in layer]
    head = [
        name for name, part in model.named_children() if part is not model.base_model and [*part.parameters()]
    ]
    rank = settings.patch.rank
    config = LoraConfig(
        task_type="QUESTION_ANS", r=rank, lora_alpha=rank, target_modules=targets, modules_to_save=head
    )
    adapted = get_peft_model(model, config)
    for target, down, up in zip(targets, tensors["patch.down"], tensors["patch.up"], strict=True):
        site = model.get_submodule(target)
        site.lora_A["default"].weight.data, site.lora_B["default"].weight.data = down.clone(), up.clone()
    # The default, "auto", would ask the hub whether the vocabulary has changed.
    adapted.save_pretrained(str(folder), save_embedding_layers=False)
    (folder / "README.md").unlink(missing_ok=True)  # peft's empty form
    return True
