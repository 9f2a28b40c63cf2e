"""Runs before a script that `photofinish check` watches, and tells the recorder on which line each reading is."""

import atexit
import ctypes
import importlib.machinery
import importlib.util
import os
import sys
import time
from types import FrameType, ModuleType
from typing import Any, Callable, Optional

FOLDER = os.path.dirname(__file__)
CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time")
EVENT_MODULES = ("torch.cuda.streams", "cupy.cuda.stream")
GPU_LIBRARIES = ("torch", "cupy", "jax", "numba")
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep

recorder = ctypes.PyDLL(os.path.join(FOLDER, "recorder.so"))
announce = recorder.photofinish_announce
announce.argtypes, announce.restype = [ctypes.c_char_p], None


def is_users(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    if file.startswith((STANDARD_LIBRARY, FOLDER, "<frozen", "<timeit")):
        return False
    return "-packages" + os.sep not in file or frame.f_globals.get("__name__") == "__main__"


def site(timer: str, frame: Optional[FrameType]) -> Optional[bytes]:
    """None for a library's own reading."""
    lines = []
    if frame and frame.f_code.co_filename == "<timeit-src>":
        timer = "timeit"
    elif not frame or not is_users(frame):
        return None
    innermost = frame
    while frame and len(lines) < 12:
        code = frame.f_code
        if is_users(frame):
            lines.append(f"{code.co_filename}\t{frame.f_lineno}\t{code.co_name}")
        frame = frame.f_back
    library = next((name for name in GPU_LIBRARIES if name in sys.modules), "python")
    # The last field tells apart two readings on one line.
    return os.fsencode("\n".join([f"{timer}\t{library}\t{innermost.f_lasti}", *lines]))


class Clock:
    """Like the built-in that it stands for, and unlike a function, it does not become a method in a class."""

    def __init__(self, read: Callable[[], float]) -> None:
        self.read = read
        self.__name__ = self.__qualname__ = read.__name__
        self.__module__, self.__doc__ = "time", read.__doc__

    def __call__(self) -> float:
        announce(site("time." + self.__name__, sys._getframe().f_back))
        return self.read()

    def __reduce__(self) -> str:
        return self.__name__


def watch_events(module: ModuleType) -> None:
    record = module.Event.record

    def announced(*arguments: Any, **named: Any) -> Any:
        frame = sys._getframe().f_back
        if frame and frame.f_globals is vars(module):  # As from stream.record_event().
            frame = frame.f_back
        announce(site("CUDA events", frame))
        try:
            return record(*arguments, **named)
        finally:
            announce(None)

    module.Event.record = announced


class EventFinder:
    """Imports a module as usual, and then watches its events."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path, target) if name in EVENT_MODULES else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_watch(module: ModuleType) -> None:
                execute(module)
                watch_events(module)

            spec.loader.exec_module = execute_and_watch
        return spec


def run_users_sitecustomize() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != FOLDER]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        sys.modules["photofinish_sitecustomize"] = sys.modules["sitecustomize"]
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


for clock in CLOCKS:
    for each in (clock, clock + "_ns"):
        setattr(time, each, Clock(getattr(time, each)))
sys.meta_path.insert(0, EventFinder())
if hasattr(recorder, "photofinish_finish"):
    atexit.register(recorder.photofinish_finish)
run_users_sitecustomize()
