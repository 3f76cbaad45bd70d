import shutil

import pytest
import torch
from transformers import AutoModelForSequenceClassification


@pytest.fixture(scope="session")
def cross_encoder_of(backbone_of, tmp_path_factory):
    """The folder of a tiny random cross-encoder, built once."""
    root = tmp_path_factory.mktemp("cross-encoders")

    def folder(family, labels=1, **options):
        path = root / f"{family}-{labels}-{'-'.join(options.values())}"
        if not path.exists():
            shutil.copytree(backbone_of(family), path)
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(0)
                model = AutoModelForSequenceClassification.from_pretrained(
                    backbone_of(family), num_labels=labels, ignore_mismatched_sizes=True, **options
                )
            model.save_pretrained(path)
        return path

    return folder


@pytest.fixture(scope="session")
def quick(cross_encoder_of, tiny_changes):
    sizes = {"data.max_train": 4, "data.max_val": 1, "data.max_test": 2, "rank.pair_tokens": 24}
    return (
        tiny_changes
        | sizes
        | {"task": "rank", "backbone": str(cross_encoder_of("bert")), "precision": "fp32"}
    )
