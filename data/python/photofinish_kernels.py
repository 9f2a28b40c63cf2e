"""`--kernel FILE.py`: which function of the file races, and with which arguments."""

from __future__ import annotations

import ast
import ctypes
import functools
import inspect
import os
import re
import sys
from typing import Any

from photofinish_arrays import CuPy, NumPy, PyTorch, Switches
from photofinish_files import Refused, UsersFile
from photofinish_rows import Buffer, Row

INPUT = "input"  # What stands for the buffer `in`, whose name Python keeps for itself.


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


def python_name(name: str) -> str:
    return INPUT if name == "in" else name


def arguments_for(function: Any, inputs: list[str], usual: list[list[str]], known: list[str]) -> list[str] | None:
    """By the parameters' names if those are all ours. Else the inputs come first, then the rest in the usual order."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.kind < each.VAR_POSITIONAL]
    named = {name.lower(): name for name in known}
    names = [named.get(each.name.lower()) for each in parameters if each.default is each.empty]
    if all(names) and set(inputs) <= set(names):
        return [name for name in names if name]
    if len(names) < len(inputs):
        return None
    for form in sorted(usual, key=lambda each: len(each) != len(names)):
        free = [name for name in form if name not in inputs and name not in names[len(inputs) :]]
        rest = [name or (free.pop(0) if free else "") for name in names[len(inputs) :]]
        if all(rest) and not set(rest) & set(inputs):
            return inputs + rest
    return None


def find_call(file: UsersFile, entry: str | None, inputs: list[str], usual: list[list[str]], known: list[str]) -> str:
    module = file.module
    plain = {
        name: value
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__ and (entry or not name.startswith("_"))
    }
    if entry and entry not in plain:
        raise Refused("usage", f"it has no plain function {entry}; it has {', '.join(plain) or 'none'}")
    fitting = {name: arguments_for(plain[name], inputs, usual, known) for name in ([entry] if entry else plain)}
    calls = [f"{name}({', '.join(arguments)})" for name, arguments in fitting.items() if arguments]
    if len(calls) > 1:
        raise Refused("usage", f"several functions fit: {' and '.join(calls)}; choose with --entry")
    if not calls:
        raise Refused("usage", f"it has no plain function such as f({', '.join(inputs)}); write one, or give --call")
    return calls[0]


def parsed_call(call: str) -> ast.Expression:
    call = call.strip().rstrip(";")
    try:
        return ast.parse(call, "--call", "eval")
    except SyntaxError:
        return ast.parse(re.sub(r"\bin\b", INPUT, call), "--call", "eval")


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
    inputs = [python_name(each["name"]) for each in buffers if not each["is_output"]]
    known = [python_name(each["name"]) for each in buffers] + list(values)
    call = call or find_call(file, entry, inputs, [[python_name(name) for name in form] for form in usual], known)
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
