"""The bridge between thinc and a torch module that is built once its sizes are known."""

import json
import os
import threading
from collections.abc import Callable
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy
import safetensors.torch
import srsly
import torch
from thinc.api import (
    Model,
    Optimizer,
    PyTorchShim,
    PyTorchWrapper_v3,
    get_torch_default_device,
    torch2xp,
    xp2torch,
)
from thinc.types import ArgsKwargs
from torch import Tensor, nn

from ..engine.graph import Graph
from ..engine.running import Session, begin
from ..nn.packing import widen

# Contents by relative path.
Files = dict[str, bytes]

CONFIG, WEIGHTS = "config.json", "model.safetensors"

_BUILDING = threading.Lock()


@cache
def guard_forks() -> None:
    """OpenMP's threads do not survive a fork: `nlp.pipe(n_process=2)` would wait for ever."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class ModuleShim(PyTorchShim):
    """Unlike thinc's shim, it is safe to share between threads and stores no pickle.

    `build(**cfg)` makes the module. `cfg` is saved with the weights, and holds the config's
    `settings` that shape them. Settings that a user may override when loading are not saved.
    On a CPU, `graph(module)` predicts in the module's place. `gains` multiply the learning rate
    of the weights that they name.
    """

    folder = "heads"

    def __init__(
        self,
        build: Callable[..., nn.Module],
        settings: dict[str, Any],
        rate_scale: float = 1.0,
        layer_decay: float = 1.0,
        graph: Callable[[Any], Graph] | None = None,
        gains: dict[str, float] | None = None,
    ) -> None:
        super().__init__(None)
        self.settings = settings
        self.rate_share = 1.0
        self._build = build
        self._rate_scale = rate_scale
        self._layer_decay = layer_decay
        self._gains = gains or {}
        self._adam: torch.optim.AdamW | None = None
        self._graph = graph
        self._engine: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_engine": None}

    @property
    def module(self) -> Any:
        return self._model

    @property
    def device(self) -> torch.device:
        return self._device

    def to_device(self, device_type: str, device_id: int) -> None:
        super().to_device(device_type, device_id)
        self._find_device()

    def _find_device(self) -> None:
        self._device = next(self._model.parameters(), torch.empty(0, device="cpu")).device

    def set_module(self, cfg: dict[str, Any], module: nn.Module | None = None) -> None:
        guard_forks()
        self.cfg = cfg
        module = self._build(**cfg) if module is None else module
        self._model = module.to(get_torch_default_device()).eval()
        self._adam = self._engine = None
        self._find_device()

    def tensor(self, values: Any) -> Tensor:
        # numpy reads long lists several times faster than torch does. Apple's GPUs lack float64.
        array = numpy.asarray(values)
        return torch.as_tensor(
            array.astype("f") if array.dtype == float else array, device=self._device
        )

    def engine(self) -> Any:
        """What predicts from the present weights, or None where torch has to."""
        if not self._has_engine():
            return None
        if (engine := self._engine) is None:
            with _BUILDING:
                engine = self._engine = self._engine or self._build_engine()
        return engine

    def _has_engine(self) -> bool:
        return self._graph is not None and self._device.type == "cpu"

    def _build_engine(self) -> Any:
        assert self._graph is not None
        return Session(self._graph(self._model))

    def begin(self, vectors: Any, *arguments: Any) -> Callable[[], list[numpy.ndarray]]:
        """Starts to predict. An argument is a numpy array, a NamedTuple of them, or None."""
        if (engine := self.engine()) is None:
            return partial(self._predict_in_torch, vectors, *arguments)
        given = (it if isinstance(it, tuple) else [it] for it in arguments if it is not None)
        return begin("heads", engine, vectors, *chain.from_iterable(given))

    def _predict_in_torch(self, vectors: Any, *arguments: Any) -> list[numpy.ndarray]:
        inputs = (xp2torch(vectors, device=self._device), *map(self.tensors, arguments))
        outputs = self.predict(ArgsKwargs(inputs, {}))
        return [it.cpu().numpy() for it in (outputs if isinstance(outputs, tuple) else [outputs])]

    def tensors(self, argument: Any) -> Any:
        if isinstance(argument, tuple):
            return type(argument)(*map(self.tensor, argument))
        return None if argument is None else self.tensor(argument)

    def predict(self, inputs: ArgsKwargs) -> Any:
        with torch.no_grad():
            return self._run(inputs.args, is_train=False)

    def begin_update(self, inputs: ArgsKwargs) -> tuple[Tensor, Callable[[ArgsKwargs], Any]]:
        self.module.train()
        try:
            output = torch.atleast_1d(self._run(inputs.args, is_train=True))
        finally:
            self._model.eval()

        def backprop(gradient: ArgsKwargs) -> Tensor | None:
            torch.autograd.backward(*gradient.args, **gradient.kwargs)
            return inputs.args[0].grad

        return output, backprop

    def _run(self, arguments: tuple[Any, ...], is_train: bool) -> Any:
        return self._model(*arguments)

    @property
    def adam(self) -> torch.optim.AdamW:
        if self._adam is None:
            # A checkpoint knows each weight by its place in this order.
            by_depth: dict[int, list[dict[str, Any]]] = {}
            for name, weight in self.module.named_parameters():
                depth = self._model.depth(name) if self._layer_decay != 1 else 0
                scale = self._rate_scale * self._layer_decay**depth * self._gains.get(name, 1)
                by_depth.setdefault(depth, []).append({"params": [weight], "scale": scale})
            groups = [*chain.from_iterable(by_depth.values())]
            self._adam = torch.optim.AdamW(groups, fused=True)
        return self._adam

    def finish_update(self, optimizer: Optimizer) -> None:
        """One AdamW step with the settings of thinc's optimizer, which is slow on large tensors."""
        if self._model is None or all(weight.grad is None for weight in self._model.parameters()):
            return
        for group in self.adam.param_groups:
            group["lr"] = optimizer.learn_rate * self.rate_share * group["scale"]
            group["betas"] = (optimizer.b1, optimizer.b2)
            group["eps"] = optimizer.eps
            group["weight_decay"] = optimizer.L2
        if optimizer.grad_clip:
            nn.utils.clip_grad_norm_(self._model.parameters(), optimizer.grad_clip)
        self.adam.step()
        self.adam.zero_grad()
        self._engine = None

    def files(self) -> Files:
        if self._model is None:
            return {}
        state = {key: value.cpu().clone() for key, value in self._model.state_dict().items()}
        return {CONFIG: json.dumps(self.cfg).encode(), WEIGHTS: safetensors.torch.save(state)}

    def restore(self, files: Files) -> None:
        self.set_module(json.loads(files[CONFIG]))
        self._model.load_state_dict(widen(safetensors.torch.load(files[WEIGHTS])))

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(self.files())

    def from_bytes(self, bytes_data: bytes) -> "ModuleShim":
        files: Any = bytes_data and srsly.msgpack_loads(bytes_data)
        if files:
            self.restore(files)
        return self


def wrap(shim: ModuleShim) -> Model[tuple[Any, ...], Any]:
    """A layer that takes the module's arguments. If the first is an array, it gets a gradient."""
    layer = PyTorchWrapper_v3(nn.Identity(), convert_inputs=_to_torch)
    layer.shims[0] = shim
    return layer


def shim_of(layer: Model[Any, Any]) -> Any:
    return layer.shims[0]


def module_shims(model: Model[Any, Any]) -> list[ModuleShim]:
    return [shim for node in model.walk() for shim in node.shims if isinstance(shim, ModuleShim)]


def _to_torch(
    layer: Model[Any, Any], inputs: tuple[Any, ...], is_train: bool
) -> tuple[ArgsKwargs, Callable[[Tensor | None], Any]]:
    first, *others = inputs
    if not isinstance(first, Tensor):
        first = xp2torch(first, requires_grad=is_train, device=shim_of(layer).device)
    return ArgsKwargs((first, *others), {}), lambda grad: None if grad is None else torch2xp(grad)
