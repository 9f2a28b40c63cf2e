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


def in_words(shapes: list[Any]) -> str:
    listed = ", ".join(str(tuple(shape)) for shape in shapes)
    return (
        f"tensors of shapes {listed}" if len(shapes) > 1 else f"a tensor of shape {listed}" if shapes else "no tensor"
    )


def storages_of(tensors: list[Any]) -> set[int]:
    """A view has the same one as its base."""
    return {each.untyped_storage()._cdata for each in tensors if str(each.layout) == "torch.strided"}


class Layout:
    """A buffer has a tensor's axes in their order in memory. So channels_last, or a transposed matrix, stays so."""

    def __init__(self, tensor: Any, is_kept: bool = True, is_copied: bool = False) -> None:
        order = sorted(range(tensor.dim()), key=lambda axis: -tensor.stride(axis))
        is_permuted = is_kept and not is_copied and not tensor.is_contiguous() and tensor.permute(order).is_contiguous()
        self.order = order if is_permuted else None
        self.inverse = [order.index(axis) for axis in range(len(order))]
        self.shape = tensor.shape
        self.is_copied = is_copied

    def as_stored(self, tensor: Any) -> Any:
        if self.is_copied:
            return tensor.new_empty(tensor.shape).copy_(tensor)
        return tensor if self.order is None or tensor.shape != self.shape else tensor.permute(self.order)

    def as_given(self, buffer: Any) -> Any:
        return buffer if self.order is None else buffer.permute(self.inverse)


class Signature:
    def __init__(self, model: Any, nested: Any, device: str) -> None:
        """Found by one call of the model, with the arguments that get_inputs() gave."""
        nested = nested if isinstance(nested, (list, tuple)) else [nested]
        inputs = [each.to(device, copy=True) for each in tensors_in(nested)]
        self.arguments = with_tensors(nested, (each.to("meta", copy=True) for each in inputs))
        self.input_layouts = [Layout(each) for each in inputs]
        self.inputs = buffers_for(self.stored_inputs(inputs), "in")
        versions = [each._version for each in inputs]
        weights = tensors_in([vars(each) for each in model.modules()])
        results = tensors_in(model(*with_tensors(nested, iter(inputs))))
        if [each.shape for each in inputs] != [each.shape for each in self.input_layouts]:
            raise Refused("usage", "Model reshapes an input in place, as unsqueeze_ does; use a view, as in unsqueeze")
        self.changed = [i for i, each in enumerate(inputs) if each._version != versions[i]]
        if not inputs or not (results or self.changed):
            raise Refused("usage", "get_inputs() must give tensors, and Model return one, or a tuple or dict of them")

        self.result_shapes = [each.shape for each in results]
        # For each result that is a changed input, which one. It is checked in that input's buffer.
        self.returned_inputs = {
            place: i for place, each in enumerate(results) for i in self.changed if each is inputs[i]
        }
        # Any other view of an input has moved no data, so it is made contiguous. One of a weight is also copied, since
        # a result is poisoned once it is checked.
        of_inputs, of_weights = storages_of(inputs), storages_of(weights)
        self.output_layouts = {
            place: Layout(
                each, is_kept=not storages_of([each]) & of_inputs, is_copied=bool(storages_of([each]) & of_weights)
            )
            for place, each in enumerate(results)
            if place not in self.returned_inputs
        }
        self.outputs = buffers_for(self.stored_outputs(results, inputs), "out")
        self.is_contiguous = all(each.is_contiguous() for each in [*inputs, *model.parameters(), *results])

    def buffers(self) -> list[Buffer]:
        return self.inputs + self.outputs

    def stored_inputs(self, nested: Any) -> list[Any]:
        return [self.input_layouts[i].as_stored(each) for i, each in enumerate(tensors_in(nested))]

    def checked_results(self, returned: Any) -> list[Any]:
        """The right values in another shape, as without keepdim, would broadcast otherwise in the next layer."""
        results = tensors_in(returned)
        shapes = [each.shape for each in results]
        if shapes != self.result_shapes:
            raise Refused("wrong", f"it returns {in_words(shapes)}, and Model returns {in_words(self.result_shapes)}")
        return results

    def stored_outputs(self, results: list[Any], inputs: list[Any]) -> list[Any]:
        if len(results) != len(self.result_shapes):
            raise Refused("wrong", f"it returns {len(results)} arrays, and should return {len(self.result_shapes)}")
        for place, i in self.returned_inputs.items():
            if results[place].data_ptr() != inputs[i].data_ptr():
                raise Refused("wrong", f"it should change '{self.inputs[i]['name']}' and return it, as Model does")
        return [layout.as_stored(results[place]) for place, layout in self.output_layouts.items()]

    def call(self, model: Any, buffers: Any) -> list[Any]:
        """From the input buffers to a tensor for each output buffer."""
        inputs = [layout.as_given(buffers[i]) for i, layout in enumerate(self.input_layouts)]
        return self.stored_outputs(tensors_in(model(*with_tensors(self.arguments, iter(inputs)))), inputs)

    def layouts(self) -> list[Layout]:
        return [*self.input_layouts, *self.output_layouts.values()]

    def is_plain(self) -> bool:
        """Whether the buffers themselves are the arguments, and the results the outputs."""
        is_flat = all(hasattr(each, "data_ptr") for each in self.arguments)
        return is_flat and not self.changed and not any(each.order or each.is_copied for each in self.layouts())
