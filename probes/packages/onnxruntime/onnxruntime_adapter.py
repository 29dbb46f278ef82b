"""ONNX Runtime, for probes/python/worker.py. Each step is a model of one node."""

import importlib
from typing import Any, List, Optional, Union

CUDA = "CUDAExecutionProvider"


def field(number: int, value: Union[int, bytes]) -> bytes:
    """A field of a protocol buffer. Every number and length here fits one byte."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    return bytes([number << 3 | 2, len(value)]) + value


def model(operator: bytes) -> bytes:
    """c = operator(a, b) on float tensors, by the field numbers of onnx.proto."""

    def tensor(name: bytes) -> bytes:
        return field(1, name) + field(2, field(1, field(1, 1)))

    node = field(1, b"a") + field(1, b"b") + field(2, b"c") + field(4, operator)
    inputs = field(11, tensor(b"a")) + field(11, tensor(b"b"))
    graph = field(1, node) + field(2, b"g") + inputs + field(12, tensor(b"c"))
    return field(1, 7) + field(7, graph) + field(8, field(2, 13))


class Tensor:
    def __init__(self, adapter: "Adapter", array: Any, gpu: Optional[int]) -> None:
        self.adapter, self.array, self.gpu = adapter, array, gpu

    def __add__(self, other: "Tensor") -> "Tensor":
        return self.adapter.run(b"Add", self, other)

    def tolist(self) -> Any:
        return self.array.tolist()


class Adapter:
    native_name = "onnxruntime_pybind11_state"
    computes = True

    def __init__(self, runtime: Any) -> None:
        self.runtime = runtime
        if hasattr(runtime, "disable_telemetry_events"):
            runtime.disable_telemetry_events()

    def version(self) -> str:
        return str(self.runtime.__version__)

    def session(self, operator: bytes, gpu: Optional[int]) -> Any:
        providers: Any = ["CPUExecutionProvider"] if gpu is None else [(CUDA, {"device_id": gpu})]
        return self.runtime.InferenceSession(model(operator), providers=providers)

    def why_no_gpu(self) -> Optional[str]:
        if CUDA not in self.runtime.get_available_providers():
            return f"this build has no {CUDA}"
        try:
            # The list above is fixed at build time. Only a session shows whether CUDA loads.
            works = CUDA in self.session(b"Add", 0).get_providers()
            if not works and hasattr(self.runtime, "preload_dlls"):
                self.runtime.preload_dlls()  # Only this finds NVIDIA's wheels.
                works = CUDA in self.session(b"Add", 0).get_providers()
        except Exception as error:
            return str(error)
        return None if works else f"a session that asks for {CUDA} falls back on the CPU"

    def device_names(self) -> List[str]:
        return ["the first, as ONNX Runtime lists none"]

    def tensor(self, values: Any, gpu: Optional[int]) -> Tensor:
        return Tensor(self, importlib.import_module("numpy").array(values, dtype="float32"), gpu)

    def place(self, tensor: Tensor) -> str:
        return "cpu" if tensor.gpu is None else f"cuda:{tensor.gpu}"

    def run(self, operator: bytes, left: Tensor, right: Tensor) -> Tensor:
        session = self.session(operator, left.gpu)
        (result,) = session.run(None, {"a": left.array, "b": right.array})
        return Tensor(self, result, left.gpu if CUDA in session.get_providers() else None)

    def matmul(self, left: Tensor, right: Tensor) -> Tensor:
        return self.run(b"MatMul", left, right)

    def convolve(self, image: Tensor, filters: Tensor) -> Tensor:
        return self.run(b"Conv", image, filters)
