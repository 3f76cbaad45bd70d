"""Every setting, with its default and its meaning. A task, method or backbone may bring other defaults."""

import os
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from fedqa.section import Section
from fedqa.systems.bidaf import BidafSettings
from fedqa.systems.rank import RankSettings
from fedqa.systems.template import TemplateSettings

Precision = Literal["fp32", "bf16", "int8"]


def _split_paths(given: object) -> object:
    return [path for path in given.split(os.pathsep) if path] if isinstance(given, str) else given


Paths = Annotated[tuple[str, ...], BeforeValidator(_split_paths)]
"""On the command line they are separated as in PATH."""


class ClientFiles(Section):
    train: str
    """The client's training file. A split with no file of its own is taken from it."""
    val: str | None = None
    """Its validation file."""
    test: str | None = None
    """Its test file."""


class DataSettings(Section):
    paths: Paths = ()
    """Files or folders (`--data`). With neither these nor `clients`, the sample corpus."""
    clients: dict[str, ClientFiles] = Field(default_factory=dict)
    """Clients by name, each with its own files."""
    columns: dict[str, str] = Field(default_factory=dict)
    """A table's own name for a plain column (`--column answer=reply`)."""
    val_share: float = Field(0.2, gt=0, lt=1)
    """Share of a client's passages held out for validation."""
    test_share: float = Field(0.2, gt=0, lt=1)
    """Share of a client's passages held out for the test."""
    split_seed: int = 0
    """Seed of partitions and splits; apart from `seed`, so that runs are paired."""
    folds: int | None = Field(None, ge=2)
    """Cross-validate: cut each client's passages into this many parts, in place of `test_share`."""
    fold: int = Field(0, ge=0)
    """The part that is tested, from 0."""
    max_train: int | None = Field(None, ge=1)
    """Most training dialogues per client."""
    max_val: int | None = Field(None, ge=1)
    """Most validation dialogues per client."""
    max_test: int | None = Field(None, ge=1)
    """Most test dialogues per client."""
    partition: str = "domain"
    """What makes a client: `domain`, `article`, `iid`, or the name of any field."""
    client_count: int | None = Field(None, ge=1)
    """Number of clients to deal the data to; by default one for each value of `partition`."""
    dirichlet: float | None = Field(None, gt=0)
    """Mix the values of `partition` over `client_count` clients with this concentration."""
    size_skew: float = Field(0, ge=0)
    """Standard deviation of the logarithm of the clients' sizes."""

    @model_validator(mode="after")
    def _leave_some_to_train_on(self) -> Self:
        if self.val_share + self.test_share >= 1:
            raise ValueError("val_share and test_share together must be below 1")
        return self


class PatchSettings(Section):
    kind: Literal["adapter", "lora"] = "adapter"
    """`adapter` follows attention and the feed-forward block; `lora` changes query and value."""
    layers: int | None = Field(None, ge=1)
    """Upper layers to patch; by default half, or all with `exact`, peft, a trained backbone or templates."""
    rank: int = Field(16, ge=1)
    """Width of a patch."""


class HyperSettings(Section):
    code_size: int = Field(8, ge=1)
    """Length of the code from which a patch is generated."""
    factor_size: int = Field(32, ge=1)
    """Inner size of the factorised generator."""
    factorised: bool = True
    """Generate through two small matrices and not one large one."""
    normalised: bool = True
    """Scale the code and the patch's columns to unit length."""
    tied: bool = True
    """Use one matrix for a patch's way down and its way up. LoRA patches are never tied."""
    label: bool = True
    """Condition on the client's distribution of answer kinds."""
    context: bool = True
    """Condition on the client's typical input to each layer."""
    layer: bool = True
    """Condition on the layer."""

    @model_validator(mode="after")
    def _need_a_code(self) -> Self:
        if not (self.label or self.context or self.layer):
            raise ValueError("at least one of label, context and layer must stay on")
        return self


class TrainSettings(Section):
    learning_rate: float = Field(5e-3, ge=0)
    """Adam's rate for all but the head; 0 freezes that."""
    head_learning_rate: float = Field(3e-4, gt=0)
    """Adam's rate for the head."""
    batch_size: int = Field(4, ge=1)
    """Turns in one step."""
    epochs: int = Field(1, ge=1)
    """Passes over a client's training turns in one round."""
    passage_tokens: int = Field(64, ge=1)
    """About how many of a passage's tokens the patched layers train on; all with `exact`."""
    proximal: float = Field(0, ge=0)
    """FedProx's μ: the loss gains μ/2 times the shared weights' squared distance from the download."""
    consistency: float = Field(0, ge=0)
    """Weight of ExCorD's KL term. Above 0, a turn that has a `rewrite` also trains on that."""
    share_head: bool | None = None
    """Average the head too; by default only where the backbone brings no QA head."""


class ReadingSettings(Section):
    window: int = Field(512, ge=32)
    """Most tokens in one pass of the backbone, if it can take that many."""
    overlap: int = Field(64, ge=0)
    """Tokens shared by neighbouring windows of a long passage, up to a quarter of a window."""


class SelectionSettings(Section):
    turns: int = Field(1, ge=0)
    """Earlier turns that the model reads."""
    mark: bool = True
    """Mark earlier answers and the dialogue's progress in the passage; by default only under `soft`."""
    masks: int = Field(10, ge=1)
    """Dropout masks behind the uncertainty."""
    dropout: float = Field(0.1, gt=0, lt=1)
    """Their dropout rate."""
    encoder_dropout: bool = False
    """Draw the masks through the whole encoder, at one more pass for each, and not in the head."""
    temperature: float | None = Field(None, ge=0.01, le=100)
    """Of confidence and uncertainty; by default each is fitted on validation."""
    calibrator: bool = True
    """Correct a fitted confidence by the kind of answer. A policy's trust stays as it was."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The trust from which an answer is kept; by default it is chosen on validation."""
    precision: float | None = Field(None, gt=0, lt=1)
    """Withhold doubtful answers, so that this share of those given is right on validation."""
    train_history: str | None = None
    """The policy of step 2, where it is not that of `history`."""
    step2_round: int | None = Field(None, ge=2)
    """First round that trains on predicted history; by default the one after half of `rounds`."""


class ServerSettings(Section):
    aggregation: Literal["mean", "median", "trimmed"] = "mean"
    """How updates are combined, weight by weight. Only the mean uses `weighting`."""
    trim: float = Field(0.2, gt=0, lt=0.5)
    """Share of the updates that `trimmed` leaves out at each end, rounded up while any remain."""
    optimiser: Literal["none", "momentum", "adam"] = "none"
    """What the server does with the step from its weights to the aggregate."""
    learning_rate: float | None = Field(None, gt=0)
    """The length of that step; by default 1, or for `adam` four times `train.learning_rate`."""
    momentum: float = Field(0.5, ge=0, lt=1)
    """Share of the last step that `momentum` and `adam` carry on."""


class CompressionSettings(Section):
    bits: int = 32
    """Bits for each weight that travels: 8, 4 or 2 send changes only, and 32 sends the weights whole."""
    error_feedback: bool = True
    """Add what rounding lost to the next message."""

    @field_validator("bits")
    @classmethod
    def _fill_whole_bytes(cls, bits: int) -> int:
        if bits not in (32, 8, 4, 2):
            raise ValueError("it must be 32, 8, 4 or 2")
        return bits

    @property
    def on(self) -> bool:
        return self.bits < 32


class FaultSettings(Section):
    retries: int = Field(2, ge=0)
    """Further tries of a request that failed, and restarts of Ray after a worker's death."""
    quorum: float = Field(1, gt=0, le=1)
    """Share of the clients that must answer for a round or the test to count; with fewer, the run stops."""
    wait: float = Field(600, ge=0)
    """Seconds to wait for a site that is offline."""
    timeout: float | None = Field(None, gt=0)
    """Seconds in which a site must answer a request; by default as long as it stays online."""


class SimulateSettings(Section):
    dropouts: float = Field(0, ge=0, lt=1)
    """Chance that a client is offline for a round."""
    stragglers: float = Field(0, ge=0, lt=1)
    """Chance that a client that is online answers too late for the round."""


class CacheSettings(Section):
    folder: str | None = None
    """Where the lower layers' output is kept; by default in the user's private cache."""
    gigabytes: float = Field(4, ge=0)
    """Its largest size; 0 turns it off."""


class RaySettings(Section):
    workers: int = Field(1, ge=1)
    """Clients served at once. They share the machine's cores, and its GPUs."""
    address: str | None = Field(None, pattern=r"^[^/\s]+:\d{1,5}$")
    """`HOST:PORT` of the head of a Ray cluster to run on; by default FedQA starts a Ray of its own."""


class Settings(Section):
    task: Literal["reading", "rank", "template"] = "reading"
    """Find answers in passages, rank candidate answers, or choose SPARQL templates."""
    method: str = "hyper"
    """What trains and what is shared: a built-in method's name, or a plugin's."""
    plugins: Paths = ()
    """Python files that define methods and history policies of your own."""
    options: dict[str, float] = Field(default_factory=dict)
    """A plugin's own numbers (`options.NAME=VALUE`)."""
    history: str = "soft"
    """The policy for which earlier answers the model reads: a built-in one's name, or a plugin's."""
    backbone: str = "deepset/tinyroberta-squad2"
    """A Hugging Face encoder, by name or folder; or `bidaf` or `tree-lstm`."""
    words: str = "en_core_web_md"
    """The spaCy pipeline of `bidaf` and `tree-lstm`, by name or folder."""
    rounds: int = Field(4, ge=1)
    """Rounds of training."""
    seed: int = 0
    """Seed of the first weights, the sampling and the order of training."""
    target: float | None = Field(None, ge=0, le=100)
    """Macro validation score up to which traffic is counted."""
    client_share: float = Field(1, gt=0, le=1)
    """Share of the clients that train in each round."""
    weighting: Literal["turns", "equal"] = "turns"
    """A client's weight in the average."""
    topology: Literal["star", "complete", "ring", "random"] = "star"
    """`star` has a server. The others are peer to peer: each client averages with its neighbours."""
    neighbours: int = Field(2, ge=1)
    """Of each client in a `ring` or `random` topology. `client_share` of them are heard in a round."""
    test_untrained: bool = True
    """Test the untrained model too, for the gain over it."""
    exact: bool = False
    """Turn off every approximation: fp32, patches in every layer, nothing dropped."""
    precision: Precision | Literal["auto"] = "auto"
    """Arithmetic of the frozen weights; `auto` takes the fastest that the processor has."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the backbone runs; `auto` takes CUDA if it is there."""
    threads: int | None = Field(None, ge=1)
    """Threads of one worker; by default its share of the cores."""
    data: DataSettings = DataSettings()
    patch: PatchSettings = PatchSettings()
    hyper: HyperSettings = HyperSettings()
    train: TrainSettings = TrainSettings()
    reading: ReadingSettings = ReadingSettings()
    rank: RankSettings = RankSettings()
    template: TemplateSettings = TemplateSettings()
    bidaf: BidafSettings = BidafSettings()
    selection: SelectionSettings = SelectionSettings()
    server: ServerSettings = ServerSettings()
    compression: CompressionSettings = CompressionSettings()
    faults: FaultSettings = FaultSettings()
    simulate: SimulateSettings = SimulateSettings()
    cache: CacheSettings = CacheSettings()
    ray: RaySettings = RaySettings()

    @model_validator(mode="after")
    def _exact_means_exact(self) -> Self:
        if self.exact and self.precision not in ("auto", "fp32"):
            raise ValueError(f"exact=true computes in fp32, so precision cannot be {self.precision}")
        return self


OWNER_ONLY = {"data", "cache", "device", "threads", "ray", "plugins"}
"""Settings that a node takes from its owner. No request carries them."""
SERVER_ONLY = {"rounds", "target", "client_share", "weighting", "neighbours", "server", "faults", "simulate"}
"""Settings that only the round loop reads."""
FEDERATING_ONLY = {"client_share", "weighting", "topology", "neighbours", "server", "compression"}
FEDERATING_ONLY |= {"train.proximal", "train.share_head", "simulate"}
"""Settings that only say how clients learn from each other."""
MAY_CHANGE = {"rounds", "target", "faults"} | (OWNER_ONLY - {"data"})
"""Settings that may differ when a run resumes."""
