"""Reaching every tensor of a model: in its nested arguments and results, and in each operation that it calls."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any, Iterator


def tensors_in(nested: Any) -> list[Any]:
    """A subclass of a tensor counts too, so that it can be refused."""
    if isinstance(nested, dict):
        nested = list(nested.values())
    if isinstance(nested, (list, tuple)):
        return [tensor for each in nested for tensor in tensors_in(each)]
    return [nested] if hasattr(nested, "data_ptr") else []


def with_tensors(nested: Any, tensors: Any) -> Any:
    """The same structure, with the next of those in place of each tensor."""
    if isinstance(nested, dict):
        return {key: with_tensors(each, tensors) for key, each in nested.items()}
    if isinstance(nested, (list, tuple)):
        return getattr(nested, "_make", type(nested))(with_tensors(each, tensors) for each in nested)
    return next(tensors) if hasattr(nested, "data_ptr") else nested


def are_equal(these: list[Any], those: list[Any]) -> bool:
    """NaN equals NaN."""
    return all(
        each.shape == those[i].shape and each.allclose(those[i], rtol=0, atol=0, equal_nan=True)
        for i, each in enumerate(these)
    )


@contextlib.contextmanager
def in_float64(torch: Any, epsilon: float) -> Iterator[None]:
    """A context in which a cast, such as x.float(), or a constant of the file still fits weights of float64."""
    # Each narrow tensor has one wide copy, so that what is written to it can be read again.
    copies = importlib.import_module("torch.utils.weak").WeakIdKeyDictionary()

    def wide(tensor: Any) -> Any:
        if not torch.is_tensor(tensor) or not (tensor.is_floating_point() or tensor.is_complex()):
            return tensor
        element = torch.complex128 if tensor.is_complex() else torch.float64
        if tensor.dtype != element and tensor not in copies:
            copies[tensor] = tensor.to(element)
        return copies.get(tensor, tensor)

    class Widening(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, function: Any, types: Any, arguments: Any = (), named: Any = None) -> Any:
            given = (arguments, named or {})
            if function == torch.Tensor.view and isinstance([*arguments, *given[1].values()][-1], torch.dtype):
                raise TypeError("a double has other bits")
            arguments, named = with_tensors(given, map(wide, tensors_in(given)))
            if getattr(function, "__name__", "") == "rms_norm" and named.get("eps", 0) is None:
                named["eps"] = epsilon  # By default it follows the type, which would change the job.
            return wide(function(*arguments, **named))

    with contextlib.ExitStack() as settings:
        settings.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float64)
        if hasattr(torch.compiler, "set_stance"):  # torch.compile mistranslates the widening.
            settings.enter_context(torch.compiler.set_stance("force_eager"))
        settings.enter_context(Widening())
        yield
