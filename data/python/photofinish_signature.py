"""How the tensors that a job's Model takes and returns lie in photofinish's buffers."""

from __future__ import annotations

from typing import Any

from photofinish_files import Refused
from photofinish_rows import Buffer
from photofinish_tensors import tensors_in, with_tensors

TYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64".split()


def buffers_for(tensors: list[Any], stem: str) -> list[Buffer]:
    buffers = []
    for i, tensor in enumerate(tensors):
        element = str(tensor.dtype).split(".")[-1]
        if element not in TYPES or tensor.numel() == 0:
            raise Refused("usage", f"it has a tensor of {element} and shape {tuple(tensor.shape)}, which cannot race")
        name = stem + (str(i + 1) if len(tensors) > 1 else "")
        size = tensor.numel() * tensor.element_size()
        buffers.append(
            {"name": name, "type": element, "shape": tensor.shape, "bytes": size, "is_output": stem == "out"}
        )
    return buffers


def root_of(tensor: Any) -> Any:
    """The tensor of which this one is a view, or else itself."""
    return tensor if tensor._base is None else tensor._base


class Layout:
    """A buffer has a tensor's axes in their order in memory. So channels_last, or a transposed matrix, stays so."""

    def __init__(self, tensor: Any, is_kept: bool = True) -> None:
        order = sorted(range(tensor.dim()), key=lambda axis: -tensor.stride(axis))
        self.is_permuted = is_kept and not tensor.is_contiguous() and tensor.permute(order).is_contiguous()
        self.order = order
        self.inverse = [order.index(axis) for axis in range(len(order))]

    def as_stored(self, tensor: Any) -> Any:
        return tensor.permute(self.order) if self.is_permuted else tensor

    def as_given(self, buffer: Any) -> Any:
        return buffer.permute(self.inverse) if self.is_permuted else buffer


class Signature:
    def __init__(self, model: Any, nested: Any, device: str) -> None:
        """Found by one call of the model, with the arguments that get_inputs() gave."""
        nested = nested if isinstance(nested, (list, tuple)) else [nested]
        inputs = [each.to(device, copy=True) for each in tensors_in(nested)]
        self.arguments = with_tensors(nested, (each.to("meta", copy=True) for each in inputs))
        self.input_layouts = [Layout(each) for each in inputs]
        self.inputs = buffers_for(self.stored_inputs(inputs), "in")
        versions = [each._version for each in inputs]
        results = tensors_in(model(*with_tensors(nested, iter(inputs))))
        if [each.shape for each in inputs] != [each.shape for each in tensors_in(nested)]:
            raise Refused("usage", "Model reshapes an input in place, as unsqueeze_ does; use a view, as in unsqueeze")
        for i, buffer in enumerate(self.inputs):
            buffer["is_changed"] = inputs[i]._version != versions[i]
        self.changed = [i for i, buffer in enumerate(self.inputs) if buffer["is_changed"]]
        if not inputs or not (results or self.changed):
            raise Refused("usage", "get_inputs() must give tensors, and Model return one, or a tuple or dict of them")

        # An input that is changed and returned is checked in its own buffer. Any other view of an input has moved no
        # data, and so is made contiguous.
        self.result_count = len(results)
        self.output_layouts = {
            place: Layout(each, is_kept=all(root_of(each) is not given for given in inputs))
            for place, each in enumerate(results)
            if all(each is not inputs[i] for i in self.changed)
        }
        self.outputs = buffers_for(self.stored_outputs(results), "out")
        self.has_layouts = not all(each.is_contiguous() for each in [*inputs, *model.parameters(), *results])

    def stored_inputs(self, nested: Any) -> list[Any]:
        return [self.input_layouts[i].as_stored(each) for i, each in enumerate(tensors_in(nested))]

    def stored_outputs(self, results: list[Any]) -> list[Any]:
        if len(results) != self.result_count:
            raise Refused("wrong", f"it returns {len(results)} arrays, and should return {self.result_count}")
        return [layout.as_stored(results[place]) for place, layout in self.output_layouts.items()]

    def call(self, model: Any, buffers: Any) -> list[Any]:
        """From the input buffers to a tensor for each output buffer."""
        inputs = (layout.as_given(buffers[i]) for i, layout in enumerate(self.input_layouts))
        return self.stored_outputs(tensors_in(model(*with_tensors(self.arguments, inputs))))

    def is_plain(self) -> bool:
        """Whether the buffers themselves are the arguments, and the results the outputs."""
        layouts = [*self.input_layouts, *self.output_layouts.values()]
        is_flat = all(hasattr(each, "data_ptr") for each in self.arguments)
        return is_flat and not self.changed and not any(each.is_permuted for each in layouts)
