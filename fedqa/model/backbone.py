"""The pretrained transformer that all clients share: tokens and a patch in, features out."""

import platform
from collections.abc import Sequence, Set
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn.functional import normalize

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.fingerprints import BACKBONE_CODE, fingerprint
from fedqa.methods import find_method
from fedqa.model.anatomy import trace_anatomy
from fedqa.model.batching import Packer, Padder, Part
from fedqa.model.cache import LayerCache
from fedqa.model.encoder import TextEncoder
from fedqa.model.hardware import choose_device, choose_precision, has_onednn
from fedqa.model.packing import PACKED
from fedqa.model.patch import Patch
from fedqa.model.projections import speed_up
from fedqa.model.replaceable import LORA, WHOLE, first_lora_weights, inject_lora, own_weights
from fedqa.model.source import load_pretrained, save_pretrained
from fedqa.model.stack import Route, Stack
from fedqa.model.tokenizer import SubwordTokenizer, Tokens

PROBE = (
    'Who rang the bell in 1924? "Nobody knows," said Dr. Okafor, the keeper of the old tower (built '
    "for $300). It rang twice, at six; then the harbour was quiet again, and the fishermen went home."
)


class Backbone(TextEncoder):
    def __init__(
        self,
        settings: Settings,
        revision: str | None = None,
        parts: Set[str] | None = None,
        bundled: Path | None = None,
    ) -> None:
        self._parts = (find_method(settings).parts if parts is None else parts) & (LORA | WHOLE)
        frozen = not self._parts & WHOLE
        self.device = choose_device(settings.device)
        self.precision = choose_precision(settings, self.device, frozen)
        self.pretrained = load_pretrained(
            str(bundled or settings.backbone), None if bundled else revision, settings.task
        )
        self.revision, self.has_head = self.pretrained.revision, self.pretrained.has_head
        self.tokenizer = SubwordTokenizer(self.pretrained.tokenizer, self.pretrained.max_length)
        model = self.pretrained.model.to(self.device)
        self._batcher = Padder(self.pretrained, self.device)

        probe = self._probe()
        anatomy = trace_anatomy(model, lambda: model(**self._batcher.arguments(probe[:1])))
        if anatomy is None or not anatomy.sites[settings.patch.kind][-1]:
            raise InputError(f"backbone '{settings.backbone}' has no place for {settings.patch.kind} patches")
        self.anatomy, self.depth = anatomy, len(anatomy.layers)
        self.patched_layers = self._count_patched_layers(settings)
        if self.patched_layers > self.depth:
            raise InputError(f"patch.layers={self.patched_layers}, but the backbone has {self.depth} layers")
        first_patched = self.depth - self.patched_layers
        self.stack = Stack(model, anatomy, settings.patch.kind, first_patched)
        self.sites = self.stack.sites
        # peft's layers sit inside the encoder's, so where those share weights all of them change.
        is_shared = bool(self._parts & LORA) and len(set(anatomy.layers)) < self.depth
        self._split = first_patched if frozen and not is_shared else 0
        self._checkpoint = own_weights(model, anatomy, self._parts & WHOLE)
        self.head_start = {
            name: value.cpu().clone() for name, value in anatomy.classifier.state_dict().items()
        }

        self._try_packing(probe, tolerance=1e-3)
        self.dtype = torch.bfloat16 if self.precision == "bf16" else torch.float32
        for parameter in model.parameters():  # buffers, such as rotary angles, stay fp32
            parameter.data = parameter.data.to(self.dtype)
        if self.device.type == "cuda" and self.precision == "bf16" and self.packed:
            self._try_packing(probe, tolerance=0.1)  # bf16 takes another attention kernel there
        if frozen and has_onednn(self.precision, self.device):
            speed_up(anatomy.layers, partial(self._run, probe, Route()) if self.precision == "int8" else None)
        if self._parts & LORA:
            inject_lora(model, self.stack.sites, settings.patch.rank)
        self._cache = self._open_cache(settings)
        self._built_for = self._needs(settings, self._parts)

    @classmethod
    def bundle(cls, settings: Settings, revision: str, folder: Path) -> None:
        save_pretrained(settings.backbone, revision, folder, settings.task)

    @property
    def packed(self) -> bool:
        return isinstance(self._batcher, Packer)

    def serves(self, settings: Settings) -> bool:
        return self._needs(settings, find_method(settings).parts & (LORA | WHOLE)) == self._built_for

    def replaceable(self, random: torch.Generator) -> dict[str, Tensor]:
        return self._checkpoint | first_lora_weights(self.pretrained.model, random)

    def encode(
        self, inputs: Sequence[Tokens], patch: Patch | None, keep: Sequence[np.ndarray] | None = None
    ) -> list[Tensor]:
        parts = list(map(Part, inputs, keep) if keep else map(Part.whole, inputs))
        route = Route(patch=patch and patch.to(self.device, self.dtype))
        return [features.float() for features in self._run_patched_layers(parts, route)]

    def pool(self, bundles: Sequence[Sequence[Tokens]], patch: Patch | None) -> Tensor:
        """What a cross-encoder's classifier reads of each input, [inputs, width], in fp32.

        A bundle passes the lower layers as one and is cached as one, so a cache hit changes no bit.
        """
        parts = [Part.whole(tokens) for bundle in bundles for tokens in bundle]
        route = Route(patch=patch and patch.to(self.device, self.dtype))
        if self._split:
            route.start, route.hidden = self._split, self._batcher.join(self._run_lower_layers(bundles))
        return torch.cat(self._run(parts, route)).float()

    def encode_with_dropout(self, tokens: Tokens, patch: Patch, rate: float, seed: int) -> Tensor:
        random = torch.Generator(self.device).manual_seed(seed)

        def drop(_: torch.nn.Module, __: object, output: Tensor) -> Tensor:
            kept = torch.rand(output.shape, generator=random, device=self.device) >= rate
            return output * kept / (1 - rate)

        modules = (part for part in self.pretrained.model.modules() if isinstance(part, torch.nn.Dropout))
        with ExitStack() as hooks:
            for module in modules:
                hooks.enter_context(module.register_forward_hook(drop))
            route = Route(patch=patch.to(self.device, self.dtype))
            return self._run([Part.whole(tokens)], route)[0].float()

    def layer_inputs(self, inputs: Sequence[Tokens]) -> Tensor:
        """The l2-normalised mean input of each patched layer, unpatched: [inputs, layers, width]."""
        means = []
        for tokens in inputs:
            seen: list[Tensor] = []
            self._run_patched_layers([Part.whole(tokens)], Route(stop=self.depth - 1, watch=seen.append))
            means.append(torch.cat(seen)[:, : len(tokens)].float().mean(1))
        return normalize(torch.stack(means), dim=-1)

    def _run_patched_layers(self, parts: Sequence[Part], route: Route) -> list[Tensor]:
        if self._split:
            hidden = self._run_lower_layers([[part.tokens] for part in parts])
            kept = [hidden[place][self._batcher.on_device(part.places)] for place, part in enumerate(parts)]
            route.start, route.hidden = self._split, self._batcher.join(kept)
        return self._run(parts, route)

    @torch.no_grad()
    def _run_lower_layers(self, bundles: Sequence[Sequence[Tokens]]) -> list[Tensor]:
        hidden: list[Tensor] = []
        for batch in self.fill_batches(bundles, lambda bundle: sum(map(len, bundle))):
            # Only a CPU has a cache, and there a batch is one bundle.
            inputs = [tokens for bundle in batch for tokens in bundle]
            if self._cache and (known := self._cache.get(inputs)) is not None:
                hidden += known.split(list(map(len, inputs)))
                continue
            hidden += self._run(list(map(Part.whole, inputs)), Route(stop=self._split))
            if self._cache:
                self._cache.put(inputs, torch.cat(hidden[-len(inputs) :]))
        return hidden

    def _run(self, parts: Sequence[Part], route: Route) -> list[Tensor]:
        lengths = [len(part.places) for part in parts]
        pooled = self.pretrained.pools and route.stop is None
        route.firsts = self._batcher.firsts(lengths) if pooled else None
        output = self.stack.run(self._batcher.arguments(parts), route)
        return list(output.split(1)) if pooled else self._batcher.split(output, lengths)

    def _probe(self) -> list[Part]:
        ids, lengths = self.tokenizer.ids(PROBE), (4, min(100, self.tokenizer.max_length - 16))
        return [Part.whole(self.tokenizer.pair(ids[:8], np.resize(ids, length))) for length in lengths]

    def _try_packing(self, probe: list[Part], tolerance: float) -> None:
        """Packs only if that gives the padded result: some encoders mix tokens outside their attention."""

        def features(batcher: type[Padder], attention: str) -> Tensor:
            self._batcher = batcher(self.pretrained, self.device)
            self.pretrained.model.set_attn_implementation(attention)
            return torch.cat(self._run(probe, Route())).float()

        if not self.pretrained.model.is_backend_compatible():
            return
        padded = features(Padder, "eager")
        try:
            if (features(Packer, PACKED) - padded).norm() <= tolerance * padded.norm():
                return
        except (TypeError, RuntimeError, IndexError, ValueError):
            pass
        features(Padder, "eager")

    def _open_cache(self, settings: Settings) -> LayerCache | None:
        if self.device.type == "cuda" or self._split == 0 or settings.cache.gigabytes == 0:
            return None
        software = (fingerprint(BACKBONE_CODE), torch.__version__, transformers.__version__)
        processor = (
            platform.machine(),
            sorted(torch.cpu.get_capabilities().items()),
            torch.get_num_threads(),
        )
        scope = (self.pretrained.revision, self._split, self.precision, software, processor)
        return LayerCache(settings.cache, repr(scope))

    def _needs(self, settings: Settings, parts: Set[str]) -> tuple[object, ...]:
        precision = choose_precision(settings, self.device, not parts & WHOLE)
        peft_rank = settings.patch.rank if parts & LORA else None
        layers = self._count_patched_layers(settings)
        model = settings.backbone, settings.task
        return model, settings.patch.kind, layers, precision, parts & WHOLE, peft_rank

    def _count_patched_layers(self, settings: Settings) -> int:
        is_whole = settings.exact or self._parts or settings.task == "template"
        return settings.patch.layers or (self.depth if is_whole else (self.depth + 1) // 2)
