"""The worker of a race with Python in it: it loads photofinish into this interpreter, and answers its requests.

python3 photofinish_worker.py LIBRARY CXX_RUNTIME CUBLAS_NAME ARGUMENT...
"""

from __future__ import annotations

import ctypes
import glob
import importlib.util
import json
import os
import sys
from typing import Any, Callable

import photofinish_job_requests
import photofinish_kernels
from photofinish_files import Refused, UsersFile, describe, import_packages, whole_constants
from photofinish_imports import use_older_code
from photofinish_rows import ROWS

Pointers = ctypes.POINTER(ctypes.c_void_p)


def prepare_to_confine(folder: str, scratch: str) -> None:
    """Only these two folders will be writable, so the compilers' caches move there."""
    UsersFile.is_confined = True
    for name in "TRITON_CACHE", "TORCHINDUCTOR_CACHE", "TORCH_EXTENSIONS", "CUPY_CACHE", "NUMBA_CACHE":
        os.environ[name + "_DIR"] = os.path.join(folder, name.lower())
    # Compiling in other processes would take semaphores in /dev/shm.
    os.environ.update(TMPDIR=scratch, TORCHINDUCTOR_COMPILE_THREADS="1")
    # The process that counts accesses then gets the very kernel that raced, and does not tune again.
    os.environ.setdefault("TRITON_CACHE_AUTOTUNING", "1")
    # Some installers leave it to the first import to compile a package, which a confined process cannot write to.
    torch = importlib.util.find_spec("torch")
    if torch and torch.cached and not os.path.exists(torch.cached):
        sys.pycache_prefix, sys.dont_write_bytecode = os.path.join(folder, "bytecode"), False


REQUESTS: dict[str, Callable[..., Any]] = {
    "prepare_to_confine": prepare_to_confine,
    "use_older_code": use_older_code,
    "import_packages": import_packages,
    "load_kernel": photofinish_kernels.load,
    "kernel_row": photofinish_kernels.make_row,
    "job_constants": whole_constants,
    "load_job": photofinish_job_requests.load,
    "job_input": photofinish_job_requests.fill_input,
    "job_answer": photofinish_job_requests.answer,
    "job_row": photofinish_job_requests.make_row,
    "adopt": lambda row, pointers: ROWS[row].adopt(tuple(pointers)) and None,
    "fall_back": lambda row: ROWS[row].fall_back(),
    "release": lambda row: ROWS.pop(row).release(),
    "last_error": lambda: last_error,
}

last_error: dict[str, str] = {}
reply = ctypes.create_string_buffer(0)


def note_error(error: BaseException) -> None:
    global last_error
    last_error = {"kind": error.kind if isinstance(error, Refused) else "failed", "message": describe(error)}


@ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)  # type: ignore[misc,untyped-decorator,unused-ignore]
def on_request(text: bytes) -> int:
    """Returns the address of a reply in JSON, or zero after an error."""
    global reply
    try:
        request = json.loads(text)
        reply = ctypes.create_string_buffer(json.dumps(REQUESTS[request.pop("do")](**request)).encode())
        return ctypes.addressof(reply)
    except BaseException as error:  # The user's code may call sys.exit().
        note_error(error)
        return 0


@ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_int, Pointers, Pointers, ctypes.c_bool)  # type: ignore[misc,untyped-decorator,unused-ignore]
def on_call(row: int, buffers: Any, returned: Any, capturing: bool) -> bool:
    try:
        ROWS[row].call(buffers, returned, capturing)
        return True
    except BaseException as error:
        note_error(error)
        return False


def load_shared_libraries(cxx_runtime: str, cublas: str) -> None:
    """A process has one library of each name, and photofinish must share these with the user's packages."""
    runtimes = [os.path.realpath(each) for each in [cxx_runtime, *glob.glob(sys.base_prefix + "/lib/libstdc++.so.6")]]
    ctypes.CDLL(max(runtimes, key=lambda path: [int(part) for part in path.split(".")[-3:] if part.isdigit()]))
    # Two OpenMP runtimes would compete for the cores. In a conda environment, this name leads to the packages' own.
    if os.path.exists(sys.base_prefix + "/lib/libgomp.so.1"):
        ctypes.CDLL("libgomp.so.1")
    for folder in sys.path:
        for path in glob.glob(os.path.join(glob.escape(folder), "nvidia", "*", "lib", cublas)):
            ctypes.CDLL(path)
            return


def main(library: str, cxx_runtime: str, cublas: str, *arguments: str) -> int:
    load_shared_libraries(cxx_runtime, cublas)
    words = [os.fsencode(word) for word in ("photofinish", *arguments)]
    del sys.argv[1:]
    start = ctypes.CDLL(library).photofinish_main_in_python
    return int(start(len(words), (ctypes.c_char_p * len(words))(*words), on_request, on_call))


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
