"""`--kernel FILE.py`: importing the file, and making a row of one of its functions."""

from __future__ import annotations

import ast
import ctypes
import functools
import os
import sys
from typing import Any

from photofinish_arrays import CuPy, NumPy, PyTorch, Switches
from photofinish_calls import Names, find_call, parsed_call, python_name
from photofinish_files import UsersFile, hash_triton_meanwhile
from photofinish_rows import Buffer, Row


@functools.lru_cache(maxsize=None)
def guard_operators(custom_ops: Any) -> None:
    """PyTorch lets an operator replace one of the same name, and both rows would then race the same code."""
    define = custom_ops.get_library_allowing_overwrite

    def define_once(space: str, name: str) -> Any:
        if f"{space}::{name}" in custom_ops.OPDEF_TO_LIB:
            raise ValueError(f'another row has the operator {space}::{name}; name it "{space}::{name}_" + __name__')
        return define(space, name)

    custom_ops.get_library_allowing_overwrite = define_once


@functools.lru_cache(maxsize=None)
def imported(
    path: str, constants: tuple[tuple[str, str], ...], job: UsersFile | None = None
) -> tuple[UsersFile, Switches | None]:
    """With PyTorch's settings as the file leaves them."""
    Row.switch_to(None)
    if hasattr(custom_ops := sys.modules.get("torch._library.custom_ops"), "get_library_allowing_overwrite"):
        guard_operators(custom_ops)
    # PyTorch would set its own count for the whole process. With fewer than OpenBLAS's, a matrix product hangs.
    threads = ctypes.CDLL("libphotofinish.so").omp_get_max_threads()
    os.environ.update(OMP_NUM_THREADS=str(threads), MKL_NUM_THREADS=str(threads))
    try:
        file = UsersFile(path, dict(constants), job)
    finally:
        if "torch" in sys.modules:
            sys.modules["torch"].set_num_threads(threads)
    hash_triton_meanwhile()
    if "torch" not in sys.modules:
        return file, None
    switches = Switches().read()
    switches.convolution_tf32 = False  # That is PyTorch's default, and no choice of the file's.
    Switches().apply()
    return file, switches


def library_of(file: UsersFile) -> type[NumPy]:
    if "torch" in file.imports or ("triton" in file.imports and "cupy" not in file.imports):
        return PyTorch
    return CuPy if "cupy" in file.imports or "cupyx" in file.imports else NumPy


def load(
    path: str,
    constants: dict[str, str],
    buffers: list[Buffer],
    usual: list[list[str]],
    values: dict[str, Any],
    entry: str | None,
    call: str | None,
) -> dict[str, Any]:
    """`usual` has the workload's forms of call, and `values` its numbers and weights."""
    file, _ = imported(path, tuple(constants.items()))
    call = call or find_call(file, entry, Names(buffers, usual, list(values)))
    function = next((node.id for node in ast.walk(parsed_call(call)) if isinstance(node, ast.Name)), "")
    return {"on_gpu": library_of(file) is not NumPy, "call": call, "entry": function}


def make_row(
    path: str, constants: dict[str, str], buffers: list[Buffer], values: dict[str, Any], call: str, stream: int | None
) -> dict[str, Any]:
    file, switches = imported(path, tuple(constants.items()))
    arrays = PyTorch(stream, switches) if library_of(file) is PyTorch else library_of(file)(stream)
    expression = parsed_call(call)
    used = {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}
    names = [python_name(each["name"]) for each in buffers]
    # People write a matrix A as a, unless the file has its own use for that name.
    ours = {name.lower(): name for name in [*names, *values]}
    renamed = {name: ours[name.lower()] for name in used if name.lower() in ours and not hasattr(file.module, name)}
    for node in ast.walk(expression):
        if isinstance(node, ast.Name):
            node.id = renamed.get(node.id, node.id)
    used |= set(renamed.values())
    returns = not any(each["is_output"] and python_name(each["name"]) in used for each in buffers)

    template: Any = ast.parse(f"lambda {', '.join(values)}: lambda {', '.join(names)}: [None]", mode="eval")
    template.body.body.body.elts = [expression.body]
    with_values = eval(compile(template, "--call", "eval"), vars(file.module))
    constant = [arrays.constant(each) if isinstance(each, list) else each for each in values.values()]
    row = Row(file, arrays, buffers, with_values(*constant), returns)
    return {"row": row.number, "returns": returns, "loading_ns": file.loading_ns}
