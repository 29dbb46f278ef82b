"""llama-cpp-python, for probes/python/worker.py. It multiplies through ggml's own interface."""

import ctypes
import os
import sys
from typing import Any, List, Optional, Tuple

POINTER, SIZE = ctypes.c_void_p, ctypes.c_size_t
ROWS, INNER, COLUMNS = 48, 64, 32


class ContextSettings(ctypes.Structure):
    _fields_ = (("bytes", SIZE), ("buffer", POINTER), ("no_alloc", ctypes.c_bool))


class Adapter:
    native_name = "llama"
    computes = False

    def __init__(self, package: Any) -> None:
        self.package = package
        self.libraries: List[Any] = []

    @staticmethod
    def own_steps(module: str) -> List[str]:
        return ["matmul"]

    def confirm_loaded(self, native_modules: List[str]) -> None:
        self.libraries = [ctypes.CDLL(path) for path in native_modules]
        # conda's build opens the library of another package.
        opened = getattr(getattr(self.package, "llama_cpp", None), "_lib", None)
        if opened is not None:
            self.libraries.append(ctypes.CDLL(opened._name))
        # Windows does not look for a function in what a DLL links to.
        if sys.platform == "win32" and native_modules:
            folder = os.path.dirname(native_modules[0])
            names = [n for n in os.listdir(folder) if n.startswith("ggml") and n.endswith(".dll")]
            self.libraries += [ctypes.CDLL(os.path.join(folder, name)) for name in names]

    def function(self, name: str) -> Any:
        return next((getattr(one, name) for one in self.libraries if hasattr(one, name)), None)

    def call(self, name: str, *arguments: Any) -> Any:
        function = self.function(name)
        function.restype = POINTER
        return POINTER(function(*arguments))

    def gpu_count(self) -> int:
        count = self.function("ggml_backend_cuda_get_device_count")
        return int(count()) if count else 0

    def version(self) -> str:
        return str(getattr(self.package, "__version__", "not stated"))

    def why_no_gpu(self) -> Optional[str]:
        if self.function("ggml_backend_cuda_init") is None:
            return "it has no CUDA back end"
        return None if self.gpu_count() else "its CUDA back end finds no device"

    def device_names(self) -> List[str]:
        return [f"CUDA{index}" for index in range(self.gpu_count())]

    def multiply(self, backend: Any, left: Any, right: Any) -> List[float]:
        context = self.call("ggml_init", ContextSettings(1 << 20, None, True))
        tensors = [
            self.call(
                "ggml_new_tensor_2d", context, 0, ctypes.c_int64(INNER), ctypes.c_int64(count)
            )
            for count in (COLUMNS, ROWS)
        ]
        product = self.call("ggml_mul_mat", context, *tensors)
        graph = self.call("ggml_new_graph", context)
        self.call("ggml_build_forward_expand", graph, product)
        if not self.call("ggml_backend_alloc_ctx_tensors", context, backend):
            raise RuntimeError("out of memory for three small tensors")
        for tensor, rows in zip(tensors, (list(zip(*right)), left)):
            data = (ctypes.c_float * (len(rows) * INNER))(*[x for row in rows for x in row])
            self.call("ggml_backend_tensor_set", tensor, data, SIZE(0), SIZE(ctypes.sizeof(data)))
        self.call("ggml_backend_graph_compute", backend, graph)
        result = (ctypes.c_float * (ROWS * COLUMNS))()
        self.call("ggml_backend_tensor_get", product, result, SIZE(0), SIZE(ctypes.sizeof(result)))
        return list(result)

    def matmul(self, ladder: Any) -> Tuple[str, str]:
        needed = ("ggml_backend_alloc_ctx_tensors", "ggml_backend_cpu_init")
        if any(self.function(name) is None for name in needed):
            return "skipped", "nothing was computed: this build does not export ggml's functions"
        left, right, expected = ladder.product(ROWS, INNER, COLUMNS)

        def run(gpu: Optional[int]) -> str:
            if gpu is None:
                backend, place = self.call("ggml_backend_cpu_init"), "cpu"
            else:
                backend, place = self.call("ggml_backend_cuda_init", gpu), f"cuda:{gpu}"
            if not backend:
                raise RuntimeError(f"ggml could not start its back end for {place}")
            return str(ladder.verify(self.multiply(backend, left, right), expected, place, gpu))

        return "passed", ladder.on_each(ladder.gpus, run)
