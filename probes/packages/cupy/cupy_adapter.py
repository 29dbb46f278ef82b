"""CuPy, for probes/python/worker.py."""

from typing import Any, List, Optional


class Adapter:
    native_name = "runtime"
    computes = True
    needs_gpu = True

    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy

    def version(self) -> str:
        return str(self.cupy.__version__)

    def why_no_gpu(self) -> Optional[str]:
        try:
            return None if self.cupy.cuda.runtime.getDeviceCount() else "there is no device"
        except RuntimeError as error:
            return str(error)

    def device_names(self) -> List[str]:
        runtime = self.cupy.cuda.runtime
        gpus = range(runtime.getDeviceCount())
        return [runtime.getDeviceProperties(gpu)["name"].decode() for gpu in gpus]

    def on_device(self, gpu: int) -> Any:
        return self.cupy.cuda.Device(gpu)

    def tensor(self, values: Any, gpu: int) -> Any:
        return self.cupy.array(values, dtype="float32")

    def place(self, tensor: Any) -> str:
        return f"cuda:{tensor.device.id}"

    def matmul(self, left: Any, right: Any) -> Any:
        return left @ right
