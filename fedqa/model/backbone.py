"""The frozen encoder: tokens in, the features of its QA head out."""

import inspect
import platform
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.model.anatomy import trace_anatomy
from fedqa.model.cache import LayerCache
from fedqa.model.hardware import choose_device, choose_precision, is_fast
from fedqa.model.int8 import quantise
from fedqa.model.packing import PACKED, Packing
from fedqa.model.patch import Patch
from fedqa.model.source import load_pretrained
from fedqa.model.stack import Route, Stack
from fedqa.model.tokenizer import Tokenizer, Tokens
from fedqa.seam import code_fingerprint

GPU_TOKEN_BUDGET = 32768


class Backbone:
    def __init__(self, settings: Settings, revision: str | None = None) -> None:
        self.pretrained = load_pretrained(settings.backbone, revision)
        self.tokenizer = Tokenizer(self.pretrained.tokenizer, self.pretrained.max_length)
        self.device = choose_device(settings.device)
        self.precision = choose_precision(settings, self.device)
        model = self.pretrained.model.to(self.device)
        self._accepted_inputs = set(inspect.signature(model.forward).parameters)

        probe = self._probe()
        anatomy = trace_anatomy(model, lambda: model(**self._padded(probe[:1], [np.arange(len(probe[0]))])))
        if anatomy is None or not anatomy.sites[settings.patch.kind][-1]:
            raise InputError(f"backbone '{settings.backbone}' has no place for {settings.patch.kind} patches")
        self.anatomy = anatomy
        self.depth = len(anatomy.layers)
        self.patched_layers = self._count_patched_layers(settings)
        if self.patched_layers > self.depth:
            raise InputError(f"patch.layers={self.patched_layers}, but the backbone has {self.depth} layers")
        self._split = self.depth - self.patched_layers
        self.stack = Stack(model, anatomy, settings.patch.kind, self._split)
        self.head_start = {
            name: value.cpu().clone() for name, value in anatomy.classifier.state_dict().items()
        }

        self.dtype = torch.float32
        self.packed = False
        self._try_packing(probe, tolerance=1e-3)
        in_bf16 = self.precision == "bf16" or (self.precision == "int8" and is_fast("bf16", self.device))
        if self.precision == "int8":
            run_probe = partial(self._run, probe, [np.arange(len(tokens)) for tokens in probe], Route())
            quantise(anatomy.layers, run_probe, torch.bfloat16 if in_bf16 else torch.float32)
        if in_bf16:
            self._round_to_bf16(probe)
        self._cache = self._open_cache(settings)
        self._built_for = self._needs(settings)

    def serves(self, settings: Settings) -> bool:
        return self._needs(settings) == self._built_for

    def encode(
        self, inputs: Sequence[Tokens], patch: Patch | None, keep: Sequence[np.ndarray] | None = None
    ) -> list[Tensor]:
        """Features [length, width] of each input, in fp32.

        `keep` gives the places of the tokens that go on into the patched layers, and then only they come out.
        """
        route = Route(patch=patch and patch.to(self.device, self.dtype))
        return [features.float() for features in self._run_patched_layers(inputs, route, keep)]

    def layer_inputs(self, inputs: Sequence[Tokens]) -> Tensor:
        """The l2-normalised mean input of each patched layer, unpatched: [inputs, layers, width]."""
        means = []
        for tokens in inputs:
            seen: list[Tensor] = []
            self._run_patched_layers([tokens], Route(stop=self.depth - 1, watch=seen.append), None)
            means.append(torch.cat(seen).float().mean(1))
        return normalize(torch.stack(means), dim=-1)

    def inference_batches(self, inputs: Sequence[Tokens]) -> Iterator[list[int]]:
        """Places in `inputs`, in groups to encode together.

        One window fills a CPU, and taken alone it owes no bit to batch mates or to cache hits.
        """
        budget = GPU_TOKEN_BUDGET if self.device.type == "cuda" else 0
        batch: list[int] = []
        for place in sorted(range(len(inputs)), key=lambda place: len(inputs[place])):
            if batch and (len(batch) + 1) * len(inputs[place]) > budget:
                yield batch
                batch = []
            batch.append(place)
        if batch:
            yield batch

    def _needs(self, settings: Settings) -> tuple[object, ...]:
        precision = choose_precision(settings, self.device)
        return settings.backbone, settings.patch.kind, self._count_patched_layers(settings), precision

    def _count_patched_layers(self, settings: Settings) -> int:
        return settings.patch.layers or (self.depth if settings.exact else (self.depth + 1) // 2)

    def _run_patched_layers(
        self, inputs: Sequence[Tokens], route: Route, keep: Sequence[np.ndarray] | None
    ) -> list[Tensor]:
        places = keep or [np.arange(len(tokens)) for tokens in inputs]
        if self._split == 0:
            return self._run(inputs, places, route)
        hidden = self._run_lower_layers(inputs)
        if keep:
            hidden = [rows[self._on_device(kept)] for rows, kept in zip(hidden, keep, strict=True)]
        route.start = self._split
        route.hidden = torch.cat(hidden)[None] if self.packed else pad_sequence(hidden, batch_first=True)
        return self._run(inputs, places, route)

    @torch.no_grad()
    def _run_lower_layers(self, inputs: Sequence[Tokens]) -> list[Tensor]:
        hidden = [self._cache.get(tokens) if self._cache else None for tokens in inputs]
        for batch in self.inference_batches(inputs):
            # Only a CPU has a cache, and there a batch is one input.
            if hidden[batch[0]] is None:
                group = [inputs[place] for place in batch]
                outputs = self._run(
                    group, [np.arange(len(tokens)) for tokens in group], Route(stop=self._split)
                )
                for place, output in zip(batch, outputs, strict=True):
                    hidden[place] = output
                    if self._cache:
                        self._cache.put(inputs[place], output)
        return [rows for rows in hidden if rows is not None]

    def _run(self, inputs: Sequence[Tokens], places: Sequence[np.ndarray], route: Route) -> list[Tensor]:
        lengths = [len(kept) for kept in places]
        if self.packed:
            return list(self.stack.run(self._packed(inputs, places), route)[0].split(lengths))
        rows = self.stack.run(self._padded(inputs, places), route)
        return [row[:length] for row, length in zip(rows, lengths, strict=True)]

    def _packed(self, inputs: Sequence[Tokens], places: Sequence[np.ndarray]) -> dict[str, Any]:
        columns = [
            [tokens.ids[kept], tokens.types[kept], kept] for tokens, kept in zip(inputs, places, strict=True)
        ]
        ids, types, positions = self._on_device(np.concatenate(columns, axis=1))[:, None]
        lengths = [len(kept) for kept in places]
        packing = Packing(lengths, self._on_device(np.cumsum([0, *lengths], dtype=np.int32)), positions[0])
        return self._named(ids, types) | {
            "position_ids": positions + self.pretrained.first_position,
            "packing": packing,
        }

    def _padded(self, inputs: Sequence[Tokens], places: Sequence[np.ndarray]) -> dict[str, Any]:
        table = np.zeros((3, len(inputs), max(len(kept) for kept in places)), dtype=np.int64)
        table[0] = self.tokenizer.pad_id
        for row, (tokens, kept) in enumerate(zip(inputs, places, strict=True)):
            table[:, row, : len(kept)] = tokens.ids[kept], tokens.types[kept], np.ones_like(kept)
        ids, types, mask = self._on_device(table)
        return self._named(ids, types) | {"attention_mask": mask}

    def _named(self, ids: Tensor, types: Tensor) -> dict[str, Any]:
        has_types = "token_type_ids" in self._accepted_inputs
        if has_types and "token_type_ids" not in self.pretrained.tokenizer.model_input_names:
            types = torch.zeros_like(types)
        return {"input_ids": ids} | ({"token_type_ids": types} if has_types else {})

    def _on_device(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def _probe(self) -> list[Tokens]:
        ids = self.tokenizer.ids("Who rang the bell? The keeper of the old tower did, twice, at six.")
        lengths = (4, min(140, self.tokenizer.max_length - 12))
        return [self.tokenizer.pair(ids[:4], np.resize(ids, length)) for length in lengths]

    def _try_packing(self, probe: list[Tokens], tolerance: float) -> None:
        """Packs only if that gives the padded result: some encoders mix tokens outside their attention."""
        model = self.pretrained.model
        if not (model.is_backend_compatible() and "position_ids" in self._accepted_inputs):
            return
        places = [np.arange(len(tokens)) for tokens in probe]
        features = []
        try:
            for self.packed in (False, True):
                model.set_attn_implementation(PACKED if self.packed else "eager")
                features.append(torch.cat([*self._run(probe, places, Route())]).float())
            self.packed = bool((features[0] - features[1]).norm() <= tolerance * features[0].norm())
        except (TypeError, RuntimeError, IndexError):
            self.packed = False
        if not self.packed:
            model.set_attn_implementation("eager")

    def _round_to_bf16(self, probe: list[Tokens]) -> None:
        self.dtype = torch.bfloat16
        for parameter in self.pretrained.model.parameters():  # buffers, such as rotary angles, stay fp32
            parameter.data = parameter.data.to(self.dtype)
        if self.packed and self.device.type == "cuda":  # bf16 takes another attention kernel there
            self._try_packing(probe, tolerance=0.1)

    def _open_cache(self, settings: Settings) -> LayerCache | None:
        if self.device.type == "cuda" or self._split == 0 or settings.cache.gigabytes == 0:
            return None
        software = (code_fingerprint(), torch.__version__, transformers.__version__)
        processor = (
            platform.machine(),
            sorted(torch.cpu.get_capabilities().items()),
            torch.get_num_threads(),
        )
        scope = (self.pretrained.revision, self._split, self.precision, software, processor)
        return LayerCache(settings.cache, repr(scope))
