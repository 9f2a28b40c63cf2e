"""photofinish's buffers as arrays of NumPy, CuPy or PyTorch, with no copy."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import types
from typing import Any, ContextManager

from photofinish_files import Refused


def raw_memory(pointer: int, size: int) -> Any:
    interface = {"shape": (size,), "typestr": "|u1", "data": (pointer, False), "version": 2}
    return types.SimpleNamespace(__cuda_array_interface__=interface)


class NumPy:
    """Each library has these methods. An instance serves one row."""

    package = "numpy"

    def __init__(self, stream: int | None) -> None:
        """The stream is None on the CPU."""
        self.library = importlib.import_module(self.package)
        self.stream = stream
        self.array_type = self.library.ndarray if self.package != "torch" else self.library.Tensor

    def type_named(self, name: str) -> Any:
        if not hasattr(self.library, name):
            raise Refused("skipped", f"{self.package} has no type {name}")
        return getattr(self.library, name)

    def bytes_at(self, pointer: int, size: int) -> Any:
        return self.library.frombuffer((ctypes.c_char * size).from_address(pointer), dtype=self.library.uint8)

    def wrap(self, pointer: int, buffer: dict[str, Any]) -> Any:
        return self.bytes_at(pointer, buffer["bytes"]).view(self.type_named(buffer["type"])).reshape(buffer["shape"])

    def constant(self, values: list[Any]) -> Any:
        return self.library.asarray(values, dtype=self.library.float32)

    def address_of(self, array: Any) -> int:
        return int(array.ctypes.data)

    def count_of(self, array: Any) -> int:
        return int(array.size)

    def is_dense(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def copy_of(self, array: Any) -> Any:
        return array.copy(order="C")

    def is_here(self, array: Any) -> bool:
        return True

    def begin(self) -> None:
        """Comes before this row's calls, after another's."""

    def end(self) -> None:
        """Comes after them."""

    def capturing(self) -> ContextManager[Any]:
        """A CUDA graph keeps using the memory that its calls allocated, so that comes from a pool of its own."""
        return contextlib.nullcontext()


class CuPy(NumPy):
    package = "cupy"
    pool: Any = None

    def bytes_at(self, pointer: int, size: int) -> Any:
        cuda = self.library.cuda
        memory = cuda.UnownedMemory(pointer, size, None, cuda.runtime.getDevice())
        return self.library.ndarray((size,), self.library.uint8, cuda.MemoryPointer(memory, 0))

    def address_of(self, array: Any) -> int:
        return int(array.data.ptr)

    def begin(self) -> None:
        self.library.cuda.ExternalStream(self.stream).use()

    def allocate_while_capturing(self, size: int) -> Any:
        exchange_mode = ctypes.CDLL("libcuda.so.1").cuThreadExchangeStreamCaptureMode
        mode = ctypes.c_int(2)  # CU_STREAM_CAPTURE_MODE_RELAXED, which allows cudaMalloc.
        exchange_mode(ctypes.byref(mode))
        try:
            return self.pool.malloc(size)
        finally:
            exchange_mode(ctypes.byref(mode))

    def capturing(self) -> ContextManager[Any]:
        self.pool = self.pool or self.library.cuda.MemoryPool()
        allocator: ContextManager[Any] = self.library.cuda.using_allocator(self.allocate_while_capturing)
        return allocator


class PyTorch(NumPy):
    package = "torch"
    pool: Any = None

    def __init__(self, stream: int | None, switches: Switches | None = None) -> None:
        super().__init__(stream)
        if stream is not None and not self.library.cuda.is_available():
            raise Refused("skipped", "this PyTorch has no CUDA; install a build that has")
        self.device = "cpu" if stream is None else "cuda"
        self.switches = switches or Switches()

    def bytes_at(self, pointer: int, size: int) -> Any:
        if self.stream is None:
            return super().bytes_at(pointer, size)
        return self.library.as_tensor(raw_memory(pointer, size), device="cuda")

    def constant(self, values: list[Any]) -> Any:
        return self.library.tensor(values, dtype=self.library.float32, device=self.device)

    def address_of(self, array: Any) -> int:
        return int(array.data_ptr())

    def count_of(self, array: Any) -> int:
        return int(array.numel())

    def is_dense(self, array: Any) -> bool:
        return bool(array.is_contiguous())

    def copy_of(self, array: Any) -> Any:
        return array.clone(memory_format=self.library.contiguous_format)

    def is_here(self, array: Any) -> bool:
        return bool(array.is_cuda) == (self.stream is not None)

    def begin(self) -> None:
        self.library.set_grad_enabled(False)
        self.switches.apply()
        if self.stream is not None:
            self.library.cuda.set_stream(self.library.cuda.ExternalStream(self.stream))

    def end(self) -> None:
        self.switches.read()
        Switches().apply()

    def capturing(self) -> ContextManager[Any]:
        self.pool = self.pool or self.library.cuda.MemPool()
        allocator: ContextManager[Any] = self.library.cuda.use_mem_pool(self.pool)
        return allocator


class Switches:
    """PyTorch's settings for the whole process. Each row has its own, so that one file's TF32 reaches no other.

    By default fp32 means fp32, also for cuDNN.
    """

    def __init__(self) -> None:
        self.matmul = "highest"
        self.convolution_tf32 = False
        self.benchmark = False

    def apply(self) -> None:
        torch = importlib.import_module("torch")
        torch.set_float32_matmul_precision(self.matmul)
        torch.backends.cudnn.allow_tf32 = self.convolution_tf32
        torch.backends.cudnn.benchmark = self.benchmark

    def read(self) -> Switches:
        backends = importlib.import_module("torch").backends
        self.matmul = "high" if uses_tf32(backends.cuda.matmul) else "highest"
        self.convolution_tf32 = uses_tf32(getattr(backends.cudnn, "conv", backends.cudnn))
        self.benchmark = backends.cudnn.benchmark
        return self


def uses_tf32(backend: Any) -> bool:
    """From PyTorch 2.9 on there are two ways to set this, and only the newer can read both."""
    precision = getattr(backend, "fp32_precision", None)
    return bool(backend.allow_tf32 if precision is None else precision == "tf32")
