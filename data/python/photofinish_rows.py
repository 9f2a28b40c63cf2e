"""A row of a race: a function that is called on photofinish's buffers."""

from __future__ import annotations

import itertools
import math
from typing import Any, Callable, Dict, Tuple

from photofinish_arrays import NumPy
from photofinish_files import Refused, UsersFile

# Its "name", "type", "shape" and "bytes", and whether it "is_output".
Buffer = Dict[str, Any]
Addresses = Tuple[int, ...]

ROWS: dict[int, Row] = {}


class Row:
    numbers = itertools.count()
    current: Row | None = None
    make_fallback: Callable[[], Callable[..., Any]]  # Gives the function that races if the first is wrong.

    def __init__(
        self, file: UsersFile, arrays: NumPy, buffers: list[Buffer], function: Callable[..., Any], returns: bool
    ) -> None:
        """`function` takes an array for each buffer. If it `returns`, that is a sequence with each output."""
        self.file = file
        self.arrays = arrays
        self.buffers = buffers
        self.function = function
        self.outputs = [
            (i, arrays.type_named(each["type"]), math.prod(each["shape"]))
            for i, each in enumerate(buffers)
            if returns and each["is_output"]
        ]
        self.adopted: dict[Addresses, list[Any]] = {}
        self.results: dict[Addresses, list[Any]] = {}
        self.number = next(Row.numbers)
        ROWS[self.number] = self

    @staticmethod
    def switch_to(row: Row | None) -> None:
        if Row.current is not None:
            Row.current.arrays.end()
        Row.current = row
        if row is not None:
            row.file.enter()
            row.arrays.begin()

    @staticmethod
    def switch_to_file(file: UsersFile) -> None:
        """For its code that is no row's call."""
        Row.switch_to(None)
        file.enter()

    def fall_back(self) -> None:
        Row.switch_to_file(self.file)
        self.function = self.make_fallback()

    def release(self) -> None:
        Row.switch_to(None)
        self.results.clear()

    def adopt(self, addresses: Addresses) -> list[Any]:
        if addresses not in self.adopted:
            self.adopted[addresses] = [self.arrays.wrap(at, self.buffers[i]) for i, at in enumerate(addresses)]
        return self.adopted[addresses]

    def call(self, buffers: Any, returned: Any, capturing: bool) -> None:
        """`returned` gets the address of each output that lies elsewhere than in its buffer."""
        if Row.current is not self:
            Row.switch_to(self)
        addresses = tuple(buffers[: len(self.buffers)])
        if not capturing:
            return self.call_on(addresses, returned)
        with self.arrays.capturing():
            self.call_on(addresses, returned)

    def call_on(self, addresses: Addresses, returned: Any) -> None:
        arguments = self.adopt(addresses)
        # Each set of buffers holds on to its last result, so that results too have left the cache when reused.
        self.results.pop(addresses, None)
        results = self.function(*arguments)
        if not self.outputs:
            return
        if len(results) != len(self.outputs):
            raise Refused("wrong", f"it returns {len(results)} arrays, and should return {len(self.outputs)}")
        kept = self.results[addresses] = []
        for place, (i, element, count) in enumerate(self.outputs):
            result = self.checked(results[place], element, count, arguments[i])
            address = self.arrays.address_of(result)
            # A view has moved no data, which is part of the job.
            if not self.arrays.is_dense(result) or self.lies_in(addresses, address):
                result = self.arrays.copy_of(result)
                address = self.arrays.address_of(result)
            kept.append(result)
            returned[i] = address

    def lies_in(self, addresses: Addresses, address: int) -> bool:
        return any(0 <= address - at < self.buffers[i]["bytes"] for i, at in enumerate(addresses))

    def checked(self, result: Any, element: Any, count: int, output: Any) -> Any:
        arrays = self.arrays
        # A subclass could put off its work until its values are asked for.
        if type(result) is not arrays.array_type:
            if count == 1 and hasattr(type(result), "__float__") and not isinstance(result, arrays.array_type):
                output[...] = float(result)
                return output
            raise Refused(
                "wrong", f"it returns {type(result).__name__}, and should return {arrays.array_type.__name__}"
            )
        if result.dtype != element or arrays.count_of(result) != count:
            raise Refused(
                "wrong",
                f"it returns {result.dtype} of shape {tuple(result.shape)}, "
                f"and should return {output.dtype} of shape {tuple(output.shape)}",
            )
        if not arrays.is_here(result):
            raise Refused("wrong", f"it returns its result on {result.device}, and its inputs are on {output.device}")
        return result
