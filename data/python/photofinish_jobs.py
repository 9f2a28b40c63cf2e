"""`run FILE.py`: a whole job in KernelBench's form, with `Model`, `get_inputs()` and `get_init_inputs()`."""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import os
from typing import Any

from photofinish_arrays import PyTorch, Switches
from photofinish_files import Refused
from photofinish_kernels import imported
from photofinish_rows import Row
from photofinish_signature import Signature
from photofinish_tensors import are_equal, in_float64, tensors_in
from photofinish_weights import copy_weights, is_lazy, seed_all

JOBS: list[Job] = []


class Job:
    def __init__(
        self,
        path: str,
        solutions: tuple[str, ...],
        constants: tuple[tuple[str, str], ...],
        seed: int,
        most_bytes: float,
    ) -> None:
        self.file, _ = imported(path, constants)
        self.torch = torch = importlib.import_module("torch")
        missing = [name for name in ("Model", "get_inputs") if not hasattr(self.file.module, name)]
        if missing:
            raise Refused(
                "usage",
                f"a whole job needs {' and '.join(missing)}; or race a function with: run WORKLOAD --kernel "
                + os.path.basename(path),
            )
        self.seed = seed % 2**63
        self.new_models: dict[str, Any] = {}
        for each in [path, *solutions]:
            self.add_new_models(each, constants, each != path)
        self.first_seed: int | None = None
        self.flips_signs: bool | None = None
        self.has_mode = False  # Training or eval.
        self.drawn: list[Any] = []
        self.notes: set[str] = set()
        self.flops = 0
        torch.set_grad_enabled(False)
        Row.switch_to_file(self.file)
        # "meta" takes no memory and no time, but not all code can run there, or under PyTorch's counter.
        if self.can_trace("meta"):
            fits = sum(each["bytes"] for each in self.buffers) + self.weight_bytes <= most_bytes
            if self.signature.has_layouts and fits:  # "meta" gets some of those wrong, as a convolution's.
                self.trace("cpu", counts=False)
        elif not self.can_trace("cpu"):
            self.trace("cpu", counts=False)
        self.clear_caches()

    def can_trace(self, device: str) -> bool:
        try:
            self.trace(device, counts=True)
        except Refused:
            raise
        except Exception:
            return False
        finally:
            self.clear_caches()
        return True

    def clear_caches(self) -> None:
        """A tensor that the file has made on "meta" has no values."""
        for each in vars(self.file.module).values():
            if hasattr(type(each), "cache_clear"):
                each.cache_clear()

    def add_new_models(self, path: str, constants: tuple[tuple[str, str], ...], needs_one: bool) -> None:
        file, switches = imported(path, constants, self.file) if needs_one else imported(path, constants)
        found = {
            name: value
            for name, value in vars(file.module).items()
            if name.startswith("ModelNew") and isinstance(value, type)
        }
        if needs_one and not found:
            raise Refused("usage", f"{os.path.basename(path)} has no class whose name starts with ModelNew")
        for name, kind in found.items():
            while name in self.new_models:
                name += "-" + os.path.splitext(os.path.basename(path))[0]
            self.new_models[name] = (kind, switches, file)

    def construct(self, kind: Any) -> Any:
        seed_all(self.seed)
        return kind(*getattr(self.file.module, "get_init_inputs", list)())

    def trace(self, device: str, counts: bool) -> None:
        """Finds the job's buffers, and its operations if it `counts`."""
        counter = importlib.import_module("torch.utils.flop_counter").FlopCounterMode(display=False)
        with self.torch.device(device):
            model = self.construct(self.file.module.Model).to(device)
            nested = self.file.module.get_inputs()
            with counter if counts else contextlib.nullcontext():
                self.signature = Signature(model, nested, device)
        self.buffers = self.signature.inputs + self.signature.outputs
        self.flops = counter.get_total_flops() if counts else self.flops
        dense = [each for each in model.modules() if not isinstance(each, self.torch.nn.Embedding)]
        self.weight_bytes = sum(each.numel() * each.element_size() for part in dense for each in part.parameters(False))

    def new_inputs(self) -> list[Any]:
        inputs = [each.cpu() for each in self.signature.stored_inputs(self.file.module.get_inputs())]
        if [each.shape for each in inputs] != [each["shape"] for each in self.signature.inputs]:
            raise Refused("usage", "get_inputs() gives other shapes in each call; give it fixed ones")
        return inputs

    def forward(self, model: Any, inputs: list[Any], device: str = "cpu", exact: bool = False) -> list[Any]:
        """On copies of the inputs. Returns all that is checked: those that it changes, and then the outputs."""
        copies = [
            each.to(device, self.torch.float64 if exact and each.is_floating_point() else None, copy=True)
            for each in inputs
        ]
        outputs = self.signature.call(model, copies)
        return [copies[i] for i in self.signature.changed] + outputs

    @functools.cached_property
    def model(self) -> Any:
        model = self.construct(self.file.module.Model).cpu()
        # A layer such as LazyLinear draws its weights in its first call.
        if any(map(is_lazy, model.state_dict().values())):
            self.forward(model, self.new_inputs())
        return model

    def copy_of_model(self, device: str) -> Any:
        return copy.deepcopy(self.model).to(device)

    def new_model(self, kind: Any, device: str) -> Any:
        model = self.construct(kind).train(self.model.training)
        copy_weights(self.model, model)
        return model.to(device)

    def draw(self, seed: int) -> list[Any]:
        """The case's own inputs are as get_inputs() gives them. Later ones also get random signs, where Model allows,
        since a shortcut may hold only for positive values."""
        torch = self.torch
        seed_all(seed)
        inputs = self.new_inputs()
        self.first_seed = seed if self.first_seed is None else self.first_seed
        if seed == self.first_seed or self.flips_signs is False:
            return inputs
        signed = [
            torch.where(torch.rand(each.shape) < 0.5, each, -each) if each.is_floating_point() else each
            for each in inputs
        ]
        if self.flips_signs is None:
            try:
                outputs = self.forward(self.copy_of_model("cpu"), signed)
                self.flips_signs = all(bool(each.isfinite().all()) for each in outputs)
            except Exception:
                self.flips_signs = False
        return signed if self.flips_signs else inputs

    def results(self, inputs: list[Any], device: str, exact: bool) -> list[Any]:
        torch = self.torch
        model = self.copy_of_model(device).double() if exact else self.copy_of_model(device)
        usual = torch.float64 if self.buffers[-1]["type"] == "float64" else torch.float32
        with in_float64(torch, torch.finfo(usual).eps) if exact else contextlib.nullcontext():
            return self.forward(model, inputs, device, exact)

    def exact_results(self, inputs: list[Any], device: str) -> list[Any]:
        results = self.repeatable_results(inputs, device)  # First, so that what the file caches has its own types.
        try:
            return self.results(inputs, device, True)
        except Exception:
            self.notes.add("checked against Model in its own types, since it does not run in float64")
            return results

    def remembers(self, inputs: list[Any], device: str) -> bool:
        """Whether a second call differs from the first, though another first call does not."""
        model = self.copy_of_model(device)
        first = [each.clone() for each in self.forward(model, inputs, device)]
        return not are_equal(self.forward(model, inputs, device), first) and are_equal(
            self.results(inputs, device, False), first
        )

    def repeatable_results(self, inputs: list[Any], device: str) -> list[Any]:
        """Model stays in training mode, as in KernelBench, unless its answer then changes from call to call."""
        model = self.model  # Making it draws its weights.
        generators = [self.torch] + ([self.torch.cuda] if device == "cuda" else [])
        before = [each.get_rng_state() for each in generators]
        results = self.results(inputs, device, False)
        if not all(each.get_rng_state().equal(before[i]) for i, each in enumerate(generators)):
            fault = "draws random numbers"
        # The CPU confirms it, since a GPU's atomics may add in another order in any call.
        elif not self.has_mode and self.remembers(inputs, device) and self.remembers(inputs, "cpu"):
            fault = "changes its own state"
        else:
            self.has_mode = True
            return results
        if not model.training:
            raise Refused("usage", f"Model {fault} in every call; let get_inputs() give all that its answer needs")
        model.eval()
        self.notes.add(f"in eval mode, since it {fault} in training")
        return self.repeatable_results(inputs, device)


@functools.lru_cache(maxsize=None)
def job_number(*arguments: Any) -> int:
    JOBS.append(Job(*arguments))
    return len(JOBS) - 1


def load(path: str, solutions: list[str], constants: dict[str, str], seed: int, most_bytes: float) -> dict[str, Any]:
    number = job_number(path, tuple(solutions), tuple(constants.items()), seed, most_bytes)
    job = JOBS[number]
    return {
        "job": number,
        "buffers": job.buffers,
        "flops": job.flops,
        "weight_bytes": job.weight_bytes,
        "new_models": list(job.new_models),
        "has_permuted_output": any(each.is_permuted for each in job.signature.output_layouts.values()),
        "has_cuda": job.torch.cuda.is_available(),
    }


def fill_input(job: int, index: int, address: int, seed: int) -> None:
    """The inputs are asked for in their order, and are drawn together."""
    own = JOBS[job]
    Row.switch_to_file(own.file)
    if index == 0:
        own.drawn = own.draw(seed)
    PyTorch(None).wrap(address, own.buffers[index]).copy_(own.drawn[index])


def answer(job: int, inputs: list[int], outputs: list[int], device: str, exact: bool) -> None:
    """What Model changes and returns, as doubles: worked out in float64 if `exact`, and else in its own types."""
    own = JOBS[job]
    Row.switch_to_file(own.file)
    host = PyTorch(None)
    tensors = [host.wrap(at, own.buffers[i]) for i, at in enumerate(inputs)]
    results = own.exact_results(tensors, device) if exact else own.results(tensors, device, False)
    checked = [own.buffers[i] for i in own.signature.changed] + own.signature.outputs
    for i, address in enumerate(outputs):
        shape, element = checked[i]["shape"], checked[i]["type"]
        if results[i].shape != shape:
            raise Refused("usage", "the shape of Model's output depends on the values; give it a fixed shape")
        if not exact and results[i].dtype != host.type_named(element):
            raise Refused("usage", f"Model returns {results[i].dtype} on {device}, as under autocast; return {element}")
        host.wrap(address, {"type": "float64", "shape": shape, "bytes": 8 * shape.numel()}).copy_(results[i])
    if device == "cuda":
        del results
        own.torch.cuda.empty_cache()


def make_row(job: int, name: str, stream: int | None, threads: int) -> dict[str, Any]:
    own = JOBS[job]
    kind, switches, file = own.new_models.get(name, (None, None, own.file))
    Row.switch_to_file(file)
    own.torch.set_num_threads(threads)
    arrays = PyTorch(stream, copy.copy(switches) or Switches())
    if not own.has_mode:  # It has given no answer if it is an older job, or this process only counts accesses.
        Row.switch_to_file(own.file)
        own.repeatable_results(own.new_inputs(), arrays.device)
        Row.switch_to_file(file)
    model = own.new_model(kind, arrays.device) if kind else own.copy_of_model(arrays.device)
    if name == "torch-compile":
        own.torch.compiler.reset()
        model = own.torch.compile(model, dynamic=False)
    signature = own.signature
    count, is_plain, returns = len(signature.inputs), signature.is_plain(), bool(signature.outputs)

    def call(*buffers: Any) -> list[Any]:
        return tensors_in(model(*buffers[:count])) if is_plain else signature.call(model, buffers)

    row = Row(file, arrays, own.buffers, call, returns)
    reply = {"row": row.number, "returns": returns, "loading_ns": file.loading_ns}
    return {**reply, "note": "; ".join(sorted(own.notes))} if own.notes else reply
