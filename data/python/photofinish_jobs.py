"""`run FILE.py`: a whole job in KernelBench's form, with `Model`, `get_inputs()` and `get_init_inputs()`."""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import os
from typing import Any

from photofinish_files import Refused
from photofinish_kernels import imported
from photofinish_rows import Row
from photofinish_signature import Signature
from photofinish_tensors import are_equal, in_float64, tensors_in
from photofinish_weights import is_lazy, seed_all


class Job:
    racing: Job  # The one whose inputs are in the buffers, and so not an older one.
    signature: Signature
    weight_bytes: int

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
        torch.set_grad_enabled(False)
        Row.switch_to_file(self.file)
        try:
            self.trace("meta")  # That takes no memory and no time, but not all code can run there.
        except Refused:
            raise
        except Exception:
            self.trace("cpu")
        fits = sum(each["bytes"] for each in self.signature.buffers()) + self.weight_bytes <= most_bytes
        if fits and not self.signature.is_contiguous:
            # Layouts depend on the mode, and "meta" gets some wrong, as a convolution's.
            self.repeatable_results(self.new_inputs(), "cpu")
            self.signature = Signature(self.copy_of_model("cpu"), self.file.module.get_inputs(), "cpu")
            self.clear_caches()
        self.buffers = self.signature.buffers()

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

    def trace(self, device: str) -> None:
        """Finds the job's buffers, and its operations where PyTorch can count them."""
        counter = importlib.import_module("torch.utils.flop_counter").FlopCounterMode(display=False)
        try:
            with self.torch.device(device):
                model = self.construct(self.file.module.Model).to(device)
                nested = self.file.module.get_inputs()
                self.signature = Signature(model, nested, device)
                self.flops = 0
                with contextlib.suppress(Exception), counter:
                    self.forward(model.requires_grad_(False), self.signature.stored_inputs(nested), device)
                    self.flops = counter.get_total_flops()
        finally:
            self.clear_caches()
        dense = [each for each in model.modules() if not isinstance(each, self.torch.nn.Embedding)]
        self.weight_bytes = sum(each.numel() * each.element_size() for part in dense for each in part.parameters(False))

    def new_inputs(self) -> list[Any]:
        inputs = tensors_in(self.file.module.get_inputs())
        if [each.shape for each in inputs] != [each.shape for each in self.signature.input_layouts]:
            raise Refused("usage", "get_inputs() gives other shapes in each call; give it fixed ones")
        return [each.cpu() for each in self.signature.stored_inputs(inputs)]

    def forward(self, model: Any, inputs: list[Any], device: str = "cpu", exact: bool = False) -> list[Any]:
        """On copies of the inputs. Returns all that is checked: those that it changes, and then the outputs."""
        copies = [
            each.to(device, self.torch.float64 if exact and each.is_floating_point() else None, copy=True)
            for each in inputs
        ]
        outputs = self.signature.call(model, copies)
        # PyTorch does not count a change through .data, or of batch_norm's statistics.
        kept = [i for i in range(len(inputs)) if i not in self.signature.changed and device == "cpu" and not exact]
        if not are_equal([copies[i] for i in kept], [inputs[i].cpu() for i in kept]):
            raise Refused("usage", "Model changes an input unseen, as through .data; use its own methods, such as add_")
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

    def new_model(self, kind: Any) -> Any:
        return self.construct(kind).train(self.model.training)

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
        usual = torch.float64 if self.signature.buffers()[-1]["type"] == "float64" else torch.float32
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
        if are_equal(self.forward(model, inputs, device), first):
            return False
        if device != "cpu":  # A GPU's atomics may add in another order in any call.
            return self.remembers(inputs, "cpu")
        return are_equal(self.results(inputs, device, False), first)

    def repeatable_results(self, inputs: list[Any], device: str) -> list[Any]:
        """Model stays in training mode, as in KernelBench, unless its answer then changes from call to call."""
        model = self.model  # Making it draws its weights.
        generators = [self.torch] + ([self.torch.cuda] if device == "cuda" else [])
        before = [each.get_rng_state() for each in generators]
        results = self.results(inputs, device, False)
        if not all(each.get_rng_state().equal(before[i]) for i, each in enumerate(generators)):
            fault = "draws random numbers"
        elif not self.has_mode and self.remembers(inputs, device):
            fault = "changes its own state"
        else:
            self.has_mode = True
            return results
        if not model.training:
            raise Refused("usage", f"Model {fault} in every call; let get_inputs() give all that its answer needs")
        model.eval()
        self.notes.add(f"in eval mode, since it {fault} in training")
        return self.repeatable_results(inputs, device)
