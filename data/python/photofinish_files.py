"""Importing a user's file, and saying in one line what went wrong in it."""

from __future__ import annotations

import ast
import contextlib
import importlib
import os
import sys
import threading
import time
import traceback
import types
from typing import Any

from photofinish_imports import USERS_FOLDERS, imports_of_folder


class Refused(Exception):
    """`kind` is "usage", "skipped" or "wrong"."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def describe(error: BaseException) -> str:
    if isinstance(error, Refused):
        return str(error)
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [place for place in places if os.path.dirname(place[0]) in USERS_FOLDERS]
    where = f"{os.path.basename(own[-1][0])}:{own[-1][1]}: " if own else ""
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        return f"{where}it needs the package {error.name}; install that for the python3 on PATH"
    text = str(error.msg if isinstance(error, SyntaxError) else error)
    lines = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    # Triton quotes the kernel first, and gives its reason last.
    reason = lines[-1] if type(error).__module__.startswith("triton") else lines[0]
    message = f"{where}{type(error).__name__}: {reason}"[:500].rstrip(": ")
    if isinstance(error, PermissionError) and UsersFile.is_confined:
        message += "; with --kernel, code writes only in tempfile's folder, and cannot connect or use multiprocessing"
    return message


def parse(path: str) -> ast.Module:
    USERS_FOLDERS.add(os.path.dirname(os.path.abspath(path)))
    with open(path, "rb") as file:
        return ast.parse(file.read(), os.path.abspath(path))


def imports_of(tree: ast.Module) -> set[str]:
    return {
        (getattr(node, "module", None) or alias.name).split(".")[0]
        for node in ast.walk(tree)
        if isinstance(node, (ast.Import, ast.ImportFrom))
        for alias in node.names
    }


def import_packages(paths: list[str]) -> None:
    """Those that take long, of the ones that these files name. None of them opens the card."""
    for name in {name for path in paths for name in imports_of(parse(path))} & {"torch", "triton", "cupy"}:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    hash_triton_meanwhile()


def hash_triton_meanwhile() -> None:
    """For its cache's key, Triton's first call would spend half a second on hashing its own library."""
    if key := getattr(sys.modules.get("triton.runtime.cache"), "triton_key", None):
        threading.Thread(target=key, daemon=True).start()


def names_set_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.ImportFrom):
        return [alias.asname or alias.name for alias in statement.names]
    targets: list[ast.expr] = statement.targets if isinstance(statement, ast.Assign) else []
    if isinstance(statement, ast.AnnAssign):
        targets = [statement.target]
    return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]


def whole_constants(path: str) -> dict[str, int]:
    """Those that the file sets at its top level, from nothing but numbers."""
    values: dict[str, Any] = {}
    for statement in parse(path).body:
        if not isinstance(statement, (ast.Assign, ast.AnnAssign)):
            continue
        assigned: dict[str, Any] = {}
        with contextlib.suppress(NameError):  # It needs a name, such as a module's or another constant's.
            exec(compile(ast.Module([statement], []), os.path.abspath(path), "exec"), {"__builtins__": {}}, assigned)
        values.update(assigned)
    return {name: value for name, value in values.items() if type(value) is int and abs(value) < 2**63}


class UsersFile:
    """It is imported under a name of its own, so its `__main__` part does not run."""

    count = 0
    current: UsersFile | None = None
    is_confined = False  # That holds for all the files of a race, or for none.

    def __init__(self, path: str, constants: dict[str, str], job: UsersFile | None) -> None:
        """Each of `constants` is an expression, which takes the place of the file's own value for that name."""
        tree = parse(path)
        self.imports = imports_of(tree)

        def settings(names: Any) -> list[ast.stmt]:
            return [ast.parse(f"{name} = {constants[name]}").body[0] for name in names if name in constants]

        body = [each for statement in tree.body for each in [statement, *settings(names_set_by(statement))]]
        UsersFile.count += 1
        self.module = types.ModuleType(f"photofinish_users_file_{UsersFile.count}")
        self.module.__file__ = os.path.abspath(path)
        sys.modules[self.module.__name__] = self.module
        folder = os.path.dirname(self.module.__file__)
        self.modules = imports_of_folder(folder)
        self.neighbours: dict[str, Any] = {}
        self.enter()
        before = set(sys.modules)
        if job is not None:
            self.share(job)
        start = time.perf_counter()
        for statements in (settings(constants), body):
            code = compile(ast.Module(statements, []), self.module.__file__, "exec", dont_inherit=True)
            exec(code, vars(self.module))
        self.loading_ns = (time.perf_counter() - start) * 1e9
        # A neighbour may change PyTorch's settings, and so must run again for the next file that imports it.
        for name in set(sys.modules) - before:
            if os.path.dirname(vars(sys.modules[name]).get("__file__") or "") == folder:
                self.neighbours[name] = sys.modules[name]

    def share(self, job: UsersFile) -> None:
        """A solution that imports its job gets the one that races, which has the constants of --param."""
        self.modules.lenders.append(job.modules)
        path = os.path.realpath(job.module.__file__ or "")
        for name in self.imports - set(sys.modules):
            spec = self.modules.find_spec(name)
            if spec is not None and os.path.realpath(spec.origin or "") == path:
                sys.modules[name] = self.neighbours[name] = job.module

    def enter(self) -> None:
        """Comes before its code runs."""
        for name in UsersFile.current.neighbours if UsersFile.current else ():
            sys.modules.pop(name, None)
        UsersFile.current = self
        self.modules.enter()
        sys.modules.update(self.neighbours)
