"""Tiny random backbones, for tests and for measuring everything but the backbone."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

SAMPLE = Path(__file__).parents[1] / "fedqa" / "data" / "sample"
SPECIAL = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
SHAPE = {"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 64}
FAMILIES: dict[str, dict[str, Any]] = {
    "roberta": SHAPE | {"max_position_embeddings": 514, "type_vocab_size": 1},
    "bert": SHAPE,
    "albert": SHAPE | {"embedding_size": 16},
    "distilbert": {"dim": 32, "n_layers": 4, "n_heads": 2, "hidden_dim": 64},
    "modernbert": SHAPE | {"local_attention": 16, "cls_token_id": 0, "sep_token_id": 2},
    "deberta-v2": SHAPE  # as DeBERTa-v3 is set up
    | {"relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"]}
    | {"position_biased_input": False, "share_att_key": True, "norm_rel_ebd": "layer_norm"},
}


def build_backbone(family: str, folder: Path, head: bool = True) -> Path:
    import torch
    from transformers import AutoConfig, AutoModel, AutoModelForQuestionAnswering, PreTrainedTokenizerFast

    names = ["input_ids", "attention_mask", *["token_type_ids"] * (family in ("bert", "albert"))]
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=_train_tokenizer(family), model_max_length=512, model_input_names=names, **SPECIAL
    )
    tokens = {"vocab_size": len(tokenizer), "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = AutoConfig.for_model(family, initializer_range=0.1, **tokens, **FAMILIES[family])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        (AutoModelForQuestionAnswering if head else AutoModel).from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _train_tokenizer(family: str) -> Tokenizer:
    """Byte-level BPE, WordPiece or pieces marked as SentencePiece marks them, as the family has it."""
    options: dict[str, Any] = {
        "vocab_size": 1200,
        "special_tokens": [*SPECIAL.values()],
        "show_progress": False,
    }
    trainer: Any
    if family in ("bert", "distilbert"):
        tokenizer, trainer = Tokenizer(models.WordPiece(unk_token="<unk>")), trainers.WordPieceTrainer
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    else:
        tokenizer, trainer = Tokenizer(models.BPE(unk_token="<unk>")), trainers.BpeTrainer
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    if family in ("roberta", "modernbert"):
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        options["initial_alphabet"] = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train([str(path) for path in sorted(SAMPLE.glob("*.json"))], trainer(**options))
    if family == "roberta":
        tokenizer.post_processor = processors.RobertaProcessing(
            ("</s>", 2), ("<s>", 0), add_prefix_space=False
        )
    else:
        tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer
