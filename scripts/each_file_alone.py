#!/usr/bin/env python3
"""Parses by itself each file that a build compiles with others, to find a missing #include. Takes the build's folder.

Most of a file's time goes on the libraries' headers. So those that it names itself, or through a header of ours,
come precompiled wherever enough files name the same ones.
"""

from __future__ import annotations

import functools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEAVY = {"fmt/format.h", "nlohmann/json.hpp", "opencv2/core.hpp", "gmock/gmock.h"}
CLANG = ["clang++-22", "-std=c++20", "-fopenmp", "-w"]


@functools.lru_cache(maxsize=None)
def heavy_headers(file: Path) -> frozenset[str]:
    """The public header counts too, since it brings most of the standard library."""
    found = set()
    for name in re.findall(r'^#include [<"](.*)[>"]', file.read_text(), re.MULTILINE):
        if name in HEAVY or name == "photofinish/photofinish.hpp":
            found.add(name)
        elif (ROOT / name).is_file():
            found |= heavy_headers(ROOT / name)
    return frozenset(found)


def files_and_flags(build: Path) -> list[tuple[Path, list[str]]]:
    jobs = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if "/unity_" not in entry["file"]:
            continue
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags = [word for word in words if word.startswith(("-I", "-isystem", "-D"))]
        jobs += [(Path(name), flags) for name in re.findall(r'#include "(.*)"', Path(entry["file"]).read_text())]
    return jobs


def main(build: Path, scratch: Path) -> int:
    jobs = files_and_flags(build)
    libraries = sorted({flag for _, flags in jobs for flag in flags if flag.startswith("-isystem")})
    sets = [heavy_headers(file) for file, _ in jobs]
    common = {each: scratch / f"{i}.hpp" for i, each in enumerate(set(sets)) if each and sets.count(each) >= 4}

    def precompile(headers: frozenset[str]) -> int:
        common[headers].write_text("".join(f"#include <{name}>\n" for name in sorted(headers)))
        return subprocess.call(
            [
                *CLANG,
                *libraries,
                f"-I{ROOT}/include",
                "-fpch-instantiate-templates",
                common[headers],
                "-o",
                f"{common[headers]}.pch",
            ]
        )

    def parse(file: Path, flags: list[str]) -> int:
        header = max((each for each in common if each <= heavy_headers(file)), key=len, default=None)
        precompiled = ["-include-pch", f"{common[header]}.pch"] if header else []
        return subprocess.call([*CLANG, *flags, *precompiled, "-fsyntax-only", file], cwd=build)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return int(any(list(pool.map(precompile, common))) or any(list(pool.map(lambda job: parse(*job), jobs))))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]).resolve(), Path(folder)))
