"""Running any range of an encoder's layers, with patches, through the encoder's own forward method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from torch import Tensor, nn
from torch.func import functional_call

from fedqa.model.anatomy import Anatomy
from fedqa.model.patch import Patch


@dataclass
class Route:
    """One pass: from layer `start`, fed `hidden`, to the input of layer `stop` or of the classifier."""

    start: int = 0
    hidden: Tensor | None = None
    stop: int | None = None
    patch: Patch | None = None
    watch: Callable[[Tensor], object] | None = None
    """Sees the input of each layer from `start` on."""
    firsts: Tensor | None = None
    """The places of the inputs' first tokens in a packed row. Only they leave the last layer, a row each."""
    depth: int = -1


class _Arrived(Exception):
    """Leaves the encoder's forward method with the tensor that was asked for."""


class Stack:
    def __init__(self, model: Any, anatomy: Anatomy, kind: str, first_patched: int) -> None:
        self._model = model
        self._returns_tuple = anatomy.returns_tuple
        self._route = Route()
        self._last, self._narrows_early = len(anatomy.layers) - 1, anatomy.after_attention is not None
        sites = [
            (depth, linear)
            for depth in range(first_patched, len(anatomy.layers))
            for linear in anatomy.sites[kind][depth]
        ]
        self._site_numbers = {site: number for number, site in enumerate(sites)}
        self.sites = [linear for _, linear in sites]
        for layer in set(anatomy.layers):
            layer.forward = partial(self._enter_layer, layer.forward)
        for linear in set(self.sites):
            linear.register_forward_hook(self._apply_patch)
        if anatomy.after_attention:
            anatomy.after_attention.register_forward_pre_hook(
                lambda _, inputs: tuple(map(self._narrow, inputs))
            )
        anatomy.classifier.register_forward_pre_hook(self._reach_classifier)

    def run(self, inputs: dict[str, Any], route: Route) -> Tensor:
        self._route = route
        try:
            if route.patch and route.patch.replacements:
                functional_call(self._model, route.patch.replacements, kwargs=inputs, tie_weights=False)
            else:
                self._model(**inputs)
        except _Arrived as arrival:
            return arrival.args[0]
        finally:
            self._route = Route()
        raise AssertionError("the encoder ended before its classifier")

    def _enter_layer(
        self, forward: Callable[..., Any], hidden_states: Tensor, *args: Any, **kwargs: Any
    ) -> Any:
        route = self._route
        route.depth += 1
        if route.depth < route.start:
            return (hidden_states, None) if self._returns_tuple else hidden_states
        if route.depth == route.start and route.hidden is not None:
            hidden_states = route.hidden
        if route.watch:
            route.watch(hidden_states)
        if route.depth == route.stop:
            raise _Arrived(hidden_states)
        output = forward(hidden_states, *args, **kwargs)
        return output if self._narrows_early else self._narrow(output)

    def _narrow(self, hidden: Tensor) -> Tensor:
        """Past the last attention, no other token reaches a head that reads the first."""
        firsts = self._route.firsts
        return hidden if firsts is None or self._route.depth != self._last else hidden[0, firsts, None]

    def _apply_patch(self, linear: nn.Linear, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        site = self._site_numbers.get((self._route.depth, linear))
        if site is None or self._route.patch is None:
            return output
        return self._route.patch.apply(site, inputs[0], output)

    def _reach_classifier(self, _: nn.Module, inputs: tuple[Tensor]) -> None:
        raise _Arrived(inputs[0])
