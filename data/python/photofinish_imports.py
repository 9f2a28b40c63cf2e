"""Each folder of the user's imports its own modules, though another folder has some of the same names.

Python has one table of modules for a process. So the older code of `--against` would otherwise get the newer
`import helper`, and a change there would race against itself.
"""

from __future__ import annotations

import functools
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

USERS_FOLDERS: set[str] = set()
INSTALLED = [Path(each).resolve() for each in sys.path]
SHARED = {"numpy", "torch", "triton", "cupy"}  # A process can hold only one of each.

# With `--against REVISION`: the repository, and the copy of its files as that revision has them.
TREES: list[Path] = []


def use_older_code(older: dict[str, str]) -> None:
    TREES[:] = [Path(each).resolve() for pair in older.items() if os.path.isdir(pair[0]) for each in pair]
    for new, old in older.items():
        imports_of_file(old).lenders.append(imports_of_file(new))


def is_within(path: Path, folder: Path) -> bool:
    return folder in (path, *path.parents)


def in_both_trees(folder: str) -> list[str]:
    """That folder today and in the revision, or nothing if it is in neither."""
    path = Path(folder).resolve()
    for tree in reversed(TREES):
        if is_within(path, tree):
            return [str(each / path.relative_to(tree)) for each in TREES]
    return []


@functools.lru_cache(maxsize=None)
def is_installed(folder: str) -> bool:
    path = Path(folder).resolve()
    return path in INSTALLED or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def is_users(folder: str) -> bool:
    """Whether one of the user's files lies there, or has added it to sys.path."""
    path = Path(folder).resolve()
    return folder in USERS_FOLDERS or (not is_installed(folder) and any(Path(at).resolve() == path for at in sys.path))


def folder_of(spec: ModuleSpec) -> str | None:
    """The folder that holds this module or package."""
    places = [*(spec.submodule_search_locations or ()), *([spec.origin] if spec.has_location else ())]
    return os.path.dirname(places[0]) if places and places[0] else None


class Imports:
    """The modules of the files in one folder. It is a finder in sys.meta_path while their code runs."""

    current: Imports | None = None

    def __init__(self, folder: str) -> None:
        self.is_older = bool(TREES) and is_within(Path(folder).resolve(), TREES[1])
        # What git does not hold, such as a built library, is found where it lies today.
        self.path = [folder, *in_both_trees(folder)[: self.is_older]]
        self.modules: dict[str, Any] = {}
        self.lenders: list[Imports] = []  # The newer file's, or the job's, for modules that this folder lacks.

    def enter(self) -> None:
        other = Imports.current
        if other is self:
            return
        if other is not None:
            sys.meta_path.remove(other)
            other.path = list(sys.path)
            other.modules = {name: sys.modules.pop(name) for name in other.modules if name in sys.modules}
        Imports.current = self
        sys.meta_path.insert(0, self)
        sys.modules.update(self.modules)
        sys.path[:] = self.path + [each for each in sys.path if each not in self.path and is_installed(each)]

    def find_elsewhere(self, name: str) -> ModuleSpec | None:
        """Among the lenders', or in the revision if it has since been deleted."""
        older = [twin for each in sys.path if self.is_older for twin in in_both_trees(each)[1:]]
        return PathFinder.find_spec(name, older + [each for lender in self.lenders for each in lender.path])

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in SHARED or (path is not None and name.split(".")[0] not in self.modules):
            return None
        finders = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        is_missing = spec is None and path is None
        spec = self.find_elsewhere(name) if is_missing else spec
        if spec is None or (folder := folder_of(spec)) is None:
            return spec
        if path is None:
            # PYTHONPATH, or `pip install -e`, leads into today's tree, whoever imports.
            twins = in_both_trees(folder)
            if twins and PathFinder.find_spec(name, twins[1:]):
                spec = PathFinder.find_spec(name, [twins[self.is_older]])
            elif not is_missing and not is_users(folder):
                return spec
        if self.is_older and spec is not None and spec.submodule_search_locations:
            own = list(spec.submodule_search_locations)
            spec.submodule_search_locations = own + in_both_trees(own[0])[:1]
        self.modules[name] = None
        return spec


@functools.lru_cache(maxsize=None)
def imports_of_folder(folder: str) -> Imports:
    return Imports(folder)


def imports_of_file(path: str) -> Imports:
    return imports_of_folder(os.path.dirname(os.path.abspath(path)))
