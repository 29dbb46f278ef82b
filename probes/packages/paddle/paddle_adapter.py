"""PaddlePaddle, for probes/python/worker.py."""

from typing import Any, List, Optional


class Adapter:
    native_name = "libpaddle"
    computes = True

    def __init__(self, paddle: Any) -> None:
        self.paddle = paddle

    def version(self) -> str:
        return str(self.paddle.__version__)

    def cuda_version(self) -> Optional[str]:
        if not self.paddle.is_compiled_with_cuda():
            return None
        # paddle.version.cuda came with 2.2.
        return str(getattr(self.paddle.version, "cuda", lambda: "of an unstated version")())

    def cudnn_version(self) -> Optional[int]:
        version = self.paddle.device.get_cudnn_version()
        return int(version) if version and version > 0 else None

    def why_no_gpu(self) -> Optional[str]:
        device = self.paddle.device.get_device()
        return None if device.startswith("gpu") else f"paddle.device.get_device() is {device!r}"

    def device_names(self) -> List[str]:
        cuda = getattr(self.paddle.device, "cuda", None)
        if not hasattr(cuda, "get_device_name"):  # Before 2.2.
            return [str(place) for place in self.paddle.static.cuda_places()]
        cuda = self.paddle.device.cuda
        return [cuda.get_device_name(index) for index in range(cuda.device_count())]

    def tensor(self, values: Any, gpu: Optional[int]) -> Any:
        if gpu is not None:
            self.paddle.set_device(f"gpu:{gpu}")  # Operators run on the current device.
        place = self.paddle.CPUPlace() if gpu is None else self.paddle.CUDAPlace(gpu)
        return self.paddle.to_tensor(values, dtype="float32", place=place)

    def place(self, tensor: Any) -> str:
        return f"gpu:{tensor.place.gpu_device_id()}" if tensor.place.is_gpu_place() else "cpu"

    def matmul(self, left: Any, right: Any) -> Any:
        return self.paddle.matmul(left, right)

    def convolve(self, image: Any, filters: Any) -> Any:
        return self.paddle.nn.functional.conv2d(image, filters)
