"""What photofinish asks of a whole job: its description, its inputs, its answer and its rows."""

from __future__ import annotations

import copy
import functools
from typing import Any, Callable

from photofinish_arrays import PyTorch, Switches
from photofinish_files import Refused
from photofinish_jobs import Job
from photofinish_rows import Row
from photofinish_weights import missing_weights, with_weights

JOBS: list[Job] = []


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
        "changed": job.signature.changed,
        "shape": job.signature.input_layouts[0].shape,
        "has_permuted_output": any(each.order for each in job.signature.output_layouts.values()),
        "has_cuda": job.torch.cuda.is_available(),
    }


def fill_input(job: int, index: int, address: int, seed: int) -> None:
    """The inputs are asked for in their order, and are drawn together."""
    own = Job.racing = JOBS[job]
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
    if [each.order for each in own.signature.layouts()] != [each.order for each in Job.racing.signature.layouts()]:
        raise Refused("skipped", "the older code's tensors have other layouts, so it cannot do this job")
    kind, switches, file = own.new_models.get(name, (None, None, own.file))
    Row.switch_to_file(file)
    own.torch.set_num_threads(threads)
    arrays = PyTorch(stream, copy.copy(switches) or Switches())
    if not own.has_mode:  # It has given no answer if it is an older job, or this process only counts accesses.
        Row.switch_to_file(own.file)
        own.repeatable_results(own.new_inputs(), arrays.device)
        Row.switch_to_file(file)
    signature = own.signature
    count, is_plain, returns = len(signature.inputs), signature.is_plain(), bool(signature.outputs)

    def function_of(model: Any) -> Callable[..., list[Any]]:
        model = model.to(arrays.device)
        if name == "torch-compile":
            own.torch.compiler.reset()
            model = own.torch.compile(model, dynamic=False)
        if is_plain:
            return lambda *buffers: signature.checked_results(model(*buffers[:count]))
        return lambda *buffers: signature.call(lambda *given: signature.checked_results(model(*given)), buffers)

    model = own.new_model(kind) if kind else own.copy_of_model("cpu")
    weights = missing_weights(own.model, model) if kind else None
    row = Row(file, arrays, own.buffers, function_of(model), returns)
    reply = {"row": row.number, "returns": returns, "loading_ns": file.loading_ns}
    if weights:
        row.make_fallback = lambda: function_of(with_weights(own.new_model(kind), weights))
        reply["fallback_note"] = "the seed gave it other weights than Model's, so it got a copy of those"
    return {**reply, "note": "; ".join(sorted(own.notes))} if own.notes else reply
