"""Which function of a `--kernel` file races, and with which arguments."""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
from typing import Any

from photofinish_files import Refused, UsersFile
from photofinish_rows import Buffer

INPUT = "input"  # What stands for the buffer `in`, whose name Python keeps for itself.
SIDES = ["width", "height", "channels"]


def python_name(name: str) -> str:
    return INPUT if name == "in" else name


def returns_a_new_array(function: Any) -> bool:
    """Whether its last statement returns something other than a parameter."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        return False
    last = definition.body[-1] if isinstance(definition, ast.FunctionDef) else None
    result = last.value if isinstance(last, ast.Return) else None
    return result is not None and getattr(result, "id", "") not in inspect.signature(function).parameters


class Names:
    """What a call can pass: the workload's buffers, and its `values`, which are numbers and weights."""

    def __init__(self, buffers: list[Buffer], usual: list[list[str]], values: list[str]) -> None:
        self.inputs = [python_name(each["name"]) for each in buffers if not each["is_output"]]
        self.outputs = [each["name"] for each in buffers if each["is_output"]]
        self.is_image = SIDES[0] in values
        self.settings = [name for name in values if self.is_image and name not in SIDES]  # Such as the window.
        self.usual = [[python_name(name) for name in form] for form in usual]
        self.by_lower_case = {name.lower(): name for name in [*self.inputs, *self.outputs, *values]}

    def forms_for(self, function: Any) -> list[list[str]]:
        """A filter that returns its image takes no output and no sides, as in blur(image, window)."""
        unwanted = self.outputs + SIDES
        short = [[name for name in form if name not in unwanted] for form in self.usual]
        return short + self.usual if self.is_image and returns_a_new_array(function) else self.usual

    def positional(self, function: Any, names: list[str | None]) -> list[str] | None:
        """By the parameters' names if those are all ours. Else the inputs come first, then the rest as usual."""
        inputs = self.inputs
        if all(names) and set(inputs) <= set(names):
            return [name for name in names if name]
        if len(names) < len(inputs):
            return None
        for form in sorted(self.forms_for(function), key=lambda each: len(each) != len(names)):
            free = [name for name in form if name not in inputs and name not in names[len(inputs) :]]
            rest = [name or (free.pop(0) if free else "") for name in names[len(inputs) :]]
            if all(rest) and not set(rest) & set(inputs):
                return inputs + rest
        return None

    def arguments_for(self, function: Any) -> list[str] | None:
        """A parameter with a default keeps it, unless it is named after one of the settings."""
        required, keywords = [], []
        for each in inspect.signature(function).parameters.values():
            ours = self.by_lower_case.get(each.name.lower())
            is_required = each.default is each.empty
            if is_required and each.kind < each.VAR_POSITIONAL:
                required.append(ours)
            elif each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                keywords += [f"{each.name}={ours}"] if ours in self.settings or (ours and is_required) else []
        positional = self.positional(function, required)
        return positional + keywords if positional else None


def find_call(file: UsersFile, entry: str | None, names: Names) -> str:
    module = file.module
    plain = {
        name: value
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__ and (entry or not name.startswith("_"))
    }
    if entry and entry not in plain:
        raise Refused("usage", f"it has no plain function {entry}; it has {', '.join(plain) or 'none'}")
    fitting = {name: names.arguments_for(plain[name]) for name in ([entry] if entry else plain)}
    calls = [f"{name}({', '.join(arguments)})" for name, arguments in fitting.items() if arguments]
    if len(calls) > 1:
        raise Refused("usage", f"several functions fit: {' and '.join(calls)}; choose with --entry")
    if not calls:
        example = f"f({', '.join(names.inputs)})"
        raise Refused("usage", f"it has no plain function such as {example}; write one, or give --call")
    return calls[0]


def parsed_call(call: str) -> ast.Expression:
    call = call.strip().rstrip(";")
    try:
        return ast.parse(call, "--call", "eval")
    except SyntaxError:
        return ast.parse(re.sub(r"\bin\b", INPUT, call), "--call", "eval")
