"""JAX, for probes/python/worker.py."""

from typing import Any, List, Optional


class Adapter:
    native_name = "_jax"
    computes = True

    def __init__(self, jax: Any) -> None:
        self.jax = jax

    def version(self) -> str:
        return str(self.jax.__version__)

    def why_no_gpu(self) -> Optional[str]:
        try:
            self.jax.devices("gpu")
        except RuntimeError as error:
            return str(error)
        return None

    def device_names(self) -> List[str]:
        return [device.device_kind for device in self.jax.devices("gpu")]

    def tensor(self, values: Any, gpu: Optional[int]) -> Any:
        device = self.jax.devices("cpu" if gpu is None else "gpu")[gpu or 0]
        return self.jax.device_put(self.jax.numpy.array(values, dtype="float32"), device)

    def place(self, tensor: Any) -> str:
        device = next(iter(tensor.devices())) if hasattr(tensor, "devices") else tensor.device()
        return "cpu" if device.platform == "cpu" else f"gpu:{device.id}"

    def matmul(self, left: Any, right: Any) -> Any:
        return left @ right

    def convolve(self, image: Any, filters: Any) -> Any:
        return self.jax.lax.conv(image, filters, (1, 1), "VALID")
