"""About how long a run takes on this machine, without loading its backbone."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from huggingface_hub import try_to_load_from_cache

from experiments.bench.rate import product_rate
from fedqa.config import Settings
from fedqa.data.dialogue import Dialogue
from fedqa.data.item import Item, Shard
from fedqa.data.rank.question import Question as Ranked
from fedqa.data.template.question import Question
from fedqa.files import read_json
from fedqa.methods import find_method
from fedqa.model.hardware import choose_device, choose_precision, use_threads
from fedqa.model.replaceable import LORA, WHOLE
from fedqa.systems import SCRATCH

CHARACTERS_PER_TOKEN, QUESTION_TOKENS = 4.4, 22
SHARE_OF_PRODUCT_RATE = {"fp32": 0.8, "bf16": 0.55, "int8": 0.35}
"""What whole runs reach, as `fedqa bench` measures it."""
START_SECONDS = 8


def estimate_seconds(settings: Settings, shards: Sequence[Shard]) -> float | None:
    """Counts passes of a token through a layer, and times one matrix product. None without a transformer."""
    if settings.backbone in SCRATCH:
        return None
    depth, width = _shape(settings.backbone)
    inside = find_method(settings).parts & (LORA | WHOLE)
    patched = settings.patch.layers or (depth if settings.exact or inside else depth / 2)
    rounds = settings.rounds * bool(find_method(settings).trains)
    train, val, test = (
        sum(_tokens(settings, item, split) for shard in shards for item in getattr(shard, split))
        for split in ("train", "val", "test")
    )
    trained = train
    if settings.task == "reading" and not settings.exact:
        kept = settings.train.passage_tokens
        trained = sum(_passage_tokens(dialogue, kept) for shard in shards for dialogue in shard.train)
    steps = rounds * settings.client_share * settings.train.epochs
    passes = steps * 2.2 * trained * patched + bool(rounds) * 1.5 * train * depth
    passes += bool(rounds) * settings.test_untrained * test * depth
    # Only reading fits thresholds by conversing again. Otherwise the layers below the patches are cached.
    validating = (rounds + 4) * 0.8 * depth if settings.task == "reading" else depth + rounds * patched
    passes += val * validating + test * depth
    use_threads(settings)
    device = choose_device(settings.device)
    precision = choose_precision(settings, device, not inside & WHOLE)
    rate = product_rate(precision, device, repeats=4) * SHARE_OF_PRODUCT_RATE[precision]
    return START_SECONDS + passes * 24 * width**2 / rate


def _tokens(settings: Settings, item: Item, split: str) -> float:
    if isinstance(item, Question):
        return 2 + len(item.text) / CHARACTERS_PER_TOKEN
    if isinstance(item, Ranked):
        own, pairs = settings.rank, len(item.candidates)
        if split == "train":
            pairs = min(pairs, own.negatives + 1) * item.counts
        characters = len(item.text) + fmean(map(len, item.candidates[:20]))
        return pairs * min(own.pair_tokens, 3 + characters / CHARACTERS_PER_TOKEN)
    assert isinstance(item, Dialogue)
    return _passage_tokens(item)


def _passage_tokens(dialogue: Dialogue, most: float = float("inf")) -> float:
    return len(dialogue.turns) * (QUESTION_TOKENS + min(most, len(dialogue.passage) / CHARACTERS_PER_TOKEN))


def _shape(backbone: str) -> tuple[int, int]:
    """Layers and width; the default backbone's, for one that is not on this machine yet."""
    try:
        cached = (
            backbone
            if Path(backbone).is_dir()
            else Path(str(try_to_load_from_cache(backbone, "config.json"))).parent
        )
        config = read_json(Path(cached) / "config.json")
    except (OSError, ValueError):
        config = {}
    depth = config.get("num_hidden_layers") or config.get("n_layers", 6)
    return depth, config.get("hidden_size") or config.get("dim", 768)
