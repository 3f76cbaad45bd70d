"""A LoRA patch and the head as an adapter that stock peft loads."""

from pathlib import Path

import torch

from fedqa.config import Settings
from fedqa.model.anatomy import trace_anatomy
from fedqa.model.patch import Patch
from fedqa.model.replaceable import LORA, lora_config, part_of
from fedqa.model.source import POOLING_TASKS, load_pretrained
from fedqa.payload import Payload, unnested


def save_peft_adapter(packed: Payload, folder: Path) -> bool:
    """False where LoRA alone cannot give the model: its layers share weights, or more than LoRA trained."""
    from peft import get_peft_model  # slow to import, and most runs do without

    if packed.fields["calibration"].get("fell_back"):  # this ranker answers with the backbone as it is
        return False
    settings = Settings.model_validate(packed.fields["settings"])
    model = load_pretrained(settings.backbone, packed.fields["revision"], settings.task).model
    anatomy = trace_anatomy(model, lambda: model(input_ids=torch.zeros(1, 4, dtype=torch.long)))
    assert anatomy and settings.patch.layers, "the run found the layers and recorded how many it patched"
    tensors = {name: torch.tensor(array) for name, array in packed.weights.items()}
    patch = Patch.of("lora", unnested("patch", tensors))
    parts = set(map(part_of, patch.replacements))
    if (patch.down is not None and (parts or len(set(anatomy.layers)) < len(anatomy.layers))) or parts - LORA:
        return False
    pools = settings.task in POOLING_TASKS
    for name, value in anatomy.classifier.state_dict().items():
        own = tensors[f"head.{name}" if pools else f"head.span_{name}"]
        value.zero_()[-len(own) :] = own  # of a cross-encoder's two scores, that for "wrong" stays 0
    sites = [site for layer in anatomy.sites["lora"][-settings.patch.layers :] for site in layer]
    head = [
        name for name, part in model.named_children() if part is not model.base_model and [*part.parameters()]
    ]
    task_type = "SEQ_CLS" if pools else "QUESTION_ANS"
    config = lora_config(model, sites, settings.patch.rank, task_type=task_type, modules_to_save=head)
    adapted = get_peft_model(model, config)
    for name, value in patch.replacements.items():
        model.get_parameter(name).data = value
    if patch.down is not None and patch.up is not None:
        wrappers = {part.base_layer: part for part in model.modules() if hasattr(part, "lora_A")}
        for site, down, up in zip(sites, patch.down, patch.up, strict=True):
            wrappers[site].lora_A["default"].weight.data = down.clone()
            wrappers[site].lora_B["default"].weight.data = up.clone()
    # The default, "auto", would ask the hub whether the vocabulary has changed.
    adapted.save_pretrained(str(folder), save_embedding_layers=False)
    (folder / "README.md").unlink(missing_ok=True)  # peft's empty form
    return True
