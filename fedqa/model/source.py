"""Loading an encoder and its tokenizer from the model hub or a folder."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants, try_to_load_from_cache
from transformers import (
    AutoConfig,
    AutoModelForQuestionAnswering,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)
from transformers.utils import logging

from fedqa.errors import InputError

POOLING_TASKS = {"rank"}
"""Those that take one score for each input, from a cross-encoder's head. The others take a QA head."""


@dataclass(frozen=True)
class Pretrained:
    model: Any
    tokenizer: Any
    revision: str
    """The hub's commit, or a hash of the folder's files."""
    has_head: bool
    pools: bool
    """Whether its head gives one score for each input."""
    is_short: bool
    """Whether its task's inputs are sentences, and not passages."""

    @property
    def first_position(self) -> int:
        """The RoBERTa family counts positions from after its padding token."""
        padding_index = getattr(getattr(self.model.base_model, "embeddings", None), "padding_idx", None)
        return 0 if padding_index is None else padding_index + 1

    @property
    def max_length(self) -> int:
        positions = getattr(self.model.config, "max_position_embeddings", 512) - self.first_position
        return min(positions, self.tokenizer.model_max_length)


def load_pretrained(name: str, revision: str | None = None, task: str = "reading") -> Pretrained:
    """The hub is asked only if the model is not on this machine. A folder must still be at `revision`."""
    if Path(name).is_dir():
        pretrained = _load(name, None, task, offline=True)
        if revision not in (None, pretrained.revision):
            raise InputError(f"the files of backbone '{name}' have changed since this model was trained")
        return pretrained
    try:
        return _load(name, revision, task, offline=True)
    except InputError:
        return _load(name, revision, task, offline=False)


def save_pretrained(name: str, revision: str, folder: Path, task: str = "reading") -> None:
    pretrained = load_pretrained(name, revision, task)
    with _quietly():
        pretrained.model.save_pretrained(folder)
        pretrained.tokenizer.save_pretrained(folder)


def _load(name: str, revision: str | None, task: str, offline: bool) -> Pretrained:
    pools = task in POOLING_TASKS
    kind = "SequenceClassification" if pools else "QuestionAnswering"
    loader: Any = AutoModelForSequenceClassification if pools else AutoModelForQuestionAnswering
    where: dict[str, Any] = {"revision": revision, "local_files_only": offline, "trust_remote_code": False}
    try:
        # Seeded, so that every client draws the same weights for a head that the checkpoint lacks.
        with _quietly(), _hub_closed(offline), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            # A cross-encoder gives one score, or two for "wrong" and "right".
            labels = 1 if pools and AutoConfig.from_pretrained(name, **where).num_labels != 2 else 2
            model, report = loader.from_pretrained(
                name,
                dtype=torch.float32,
                num_labels=labels,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
                **where,
            )
            tokenizer = AutoTokenizer.from_pretrained(name, **where)
    except Exception as error:  # transformers, the hub and the weight formats share no base class
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(f"backbone '{name}' cannot be loaded, by name or as a folder: {cause}") from error
    if model.config.is_encoder_decoder or any(getattr(part, "is_causal", False) for part in model.modules()):
        raise InputError(f"backbone '{name}' is not an encoder")
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"backbone '{name}' has no tokenizer that reports offsets (tokenizer.json)")
    absent = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    inner = (key for key in absent if key.startswith(f"{model.base_model_prefix}."))
    if lost := sorted(key for key in inner if ".pooler" not in key):
        raise InputError(f"backbone '{name}' lacks weights of its encoder, such as {lost[0]}")
    has_head = any(known.endswith(kind) for known in model.config.architectures or ()) and not absent
    has_head &= task != "template"  # no checkpoint knows the templates
    model = model.eval().requires_grad_(False)
    return Pretrained(model, tokenizer, _revision(name, revision), has_head, pools, task != "reading")


def _revision(name: str, asked: str | None) -> str:
    if not Path(name).is_dir():
        return Path(str(try_to_load_from_cache(name, "config.json", revision=asked))).parent.name
    digest = hashlib.sha256()
    for path in sorted(Path(name).iterdir()):
        if path.suffix in (".json", ".safetensors", ".bin", ".txt", ".model"):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


@contextmanager
def _hub_closed(closed: bool) -> Iterator[None]:
    """Despite `local_files_only`, transformers asks the hub for an adapter, and its client for telemetry."""
    before = constants.HF_HUB_OFFLINE
    constants.HF_HUB_OFFLINE = before or closed
    try:
        yield
    finally:
        constants.HF_HUB_OFFLINE = before


@contextmanager
def _quietly() -> Iterator[None]:
    # Otherwise transformers asks a hub service to convert older checkpoints.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    verbosity, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bar:
            logging.enable_progress_bar()
