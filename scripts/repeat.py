#!/usr/bin/env python3
"""Repeats one race, and shows whether its intervals and `compare` hold from run to run.

It races by itself ("quiet"), and then beside a process that keeps a core and the memory busy. A slowdown is
planted by scaling all the samples of one row in a real run, which is then held against another real run.
"""

import argparse
import contextlib
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

WORKLOADS = ["median", "matmul"]
SIZE = 768
ROWS = {"cpu": ["cpu-tuned", "opencv", "openblas"], "gpu": ["gpu-tuned", "npp", "cublas"]}
PLANTED = {"cpu": 0.25, "gpu": 0.10}
GATE_PERCENT = "5"
BUSY = "memory = bytearray(1 << 26)\nwhile True: memory.reverse()"

Record = dict[str, Any]


def race(program: str, sides: list[str], threads: int | None, path: Path) -> None:
    variants = ",".join(name for side in sides for name in ROWS[side])
    command = ["run", *WORKLOADS, "--size", str(SIZE), "--variants", variants, "--max-time", "1"]
    command += ["--threads", str(threads)] if threads else []
    subprocess.run([program, *command, "--json", path], check=True, stdout=subprocess.DEVNULL)


@contextlib.contextmanager
def beside(condition: str) -> Iterator[None]:
    other = subprocess.Popen([sys.executable, "-c", BUSY]) if condition == "busy" else None
    try:
        yield
    finally:
        if other:
            other.kill()
            other.wait()


def rows_of(record: Record, side: str) -> Iterator[tuple[str, Record]]:
    for case in record["cases"]:
        for row in case["variants"]:
            if row["side"] == side and row["status"] == "ok":
                yield f"{case['workload']} {row['name']}", row


def coverage(paths: list[Path], side: str) -> tuple[int, int, float]:
    """How many intervals hold the median of all runs, out of how many, and their typical half-width."""
    times = defaultdict(list)
    for path in paths:
        for name, row in rows_of(json.loads(path.read_text()), side):
            times[name].append(row["time_ns"])
    held, widths = 0, []
    for estimates in times.values():
        middle = statistics.median(each["median"] for each in estimates)
        held += sum(each["ci95"][0] <= middle <= each["ci95"][1] for each in estimates)
        widths += [(each["ci95"][1] - each["ci95"][0]) / 2 / each["median"] for each in estimates]
    return held, len(widths), statistics.median(widths)


def alarm(program: str, old: Path, new: Path, variants: list[str]) -> bool:
    command = [program, "compare", old, new, "--fail-if-slower", GATE_PERCENT, "--variants", ",".join(variants)]
    status = subprocess.run(command, check=False, stdout=subprocess.DEVNULL).returncode
    if status not in (0, 1):
        sys.exit(status)
    return status == 1


def plant(path: Path, name: str, side: str, planted: Path) -> str:
    """Saves the run as if one row had taken longer in every sample. Returns that row's variant."""
    record = json.loads(path.read_text())
    row = dict(rows_of(record, side))[name]
    factor = 1 + PLANTED[side]
    row["time_ns"] = {"median": factor * row["time_ns"]["median"], "ci95": [factor * end for end in row["time_ns"]["ci95"]]}
    for turn in row["turns"]:
        turn["samples_ns"] = [factor * sample for sample in turn["samples_ns"]]
    planted.write_text(json.dumps(record))
    return str(row["name"])


def caught(program: str, paths: list[Path], side: str, scratch: Path) -> tuple[int, int]:
    """Each run is held against the next, with a slowdown in one row of that, for each row in turn."""
    names = [name for name, _ in rows_of(json.loads(paths[0].read_text()), side)]
    pairs = zip(paths, paths[1:] + paths[:1])
    found = [
        alarm(program, old, scratch, [plant(new, name, side, scratch)])
        for (old, new), name in itertools.product(pairs, names)
    ]
    return sum(found), len(found)


def has_gpu(program: str) -> bool:
    command = [program, "run", "add", "--size", "1", "--profile", "--json", "-"]
    return "gpu" in json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["machine"]


def race_all(program: str, threads: int | None, runs: dict[str, list[Path]]) -> None:
    sides = ["cpu", "gpu"] if has_gpu(program) else ["cpu"]
    for condition, paths in runs.items():
        with beside(condition):
            for path in paths:
                race(program, sides, threads, path)


def print_table(program: str, runs: dict[str, list[Path]], scratch: Path) -> None:
    machine = json.loads(runs["quiet"][0].read_text())["machine"]
    card = machine.get("gpu", {}).get("name", "no GPU")
    cpu = machine["cpu"]
    print(f"{cpu['model']}, {cpu['threads']} threads on {cpu['threads_allowed']} cores; {card}\n")
    print("| Machine | Rows | Intervals that hold | Their usual width | False alarms | Slowdowns caught |")
    print("|---|---|--:|--:|--:|--:|")
    for (condition, paths), side in itertools.product(runs.items(), ["cpu", "gpu"] if "gpu" in machine else ["cpu"]):
        held, intervals, width = coverage(paths, side)
        alarms = [alarm(program, old, new, ROWS[side]) for old, new in itertools.combinations(paths, 2)]
        found, planted = caught(program, paths, side, scratch)
        print(f"| {condition} | {side.upper()} | {held} of {intervals} | ±{width:.1%} | {sum(alarms)} of {len(alarms)} "
              f"| {found} of {planted} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--program", default=str(Path(__file__).parent.parent / "build/photofinish"))
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--threads", type=int, help="for the CPU variants; by default all")
    steps = parser.add_mutually_exclusive_group()
    steps.add_argument("--save", type=Path, metavar="FOLDER", help="only race, and keep the runs")
    steps.add_argument("--load", type=Path, metavar="FOLDER", help="only make the table, from runs that were kept")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        folder = options.save or options.load or Path(temporary)
        runs = {name: [folder / f"{name}-{run}.json" for run in range(options.runs)] for name in ("quiet", "busy")}
        if not options.load:
            folder.mkdir(exist_ok=True)
            race_all(options.program, options.threads, runs)
        if not options.save:
            print_table(options.program, runs, Path(temporary) / "planted.json")


if __name__ == "__main__":
    main()
