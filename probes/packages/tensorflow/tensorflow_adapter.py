"""TensorFlow, for probes/python/worker.py."""

from typing import Any, List, Optional


class Adapter:
    native_name = "_pywrap_tensorflow_internal"
    computes = True

    def __init__(self, tensorflow: Any) -> None:
        self.tf = tensorflow

    def version(self) -> str:
        return str(self.tf.__version__)

    def cuda_version(self) -> Optional[str]:
        if not self.tf.test.is_built_with_cuda():
            return None
        info: Any = getattr(self.tf.sysconfig, "get_build_info", dict)()  # It came with 2.3.
        return str(info.get("cuda_version", "of an unstated version"))

    def gpus(self) -> Any:
        return self.tf.config.experimental.list_physical_devices("GPU")

    def why_no_gpu(self) -> Optional[str]:
        return None if self.gpus() else "tf.config.list_physical_devices('GPU') is empty"

    def device_names(self) -> List[str]:
        return [gpu.name for gpu in self.gpus()]

    def on_device(self, gpu: Optional[int]) -> Any:
        return self.tf.device("/CPU:0" if gpu is None else f"/GPU:{gpu}")

    def tensor(self, values: Any, gpu: Optional[int]) -> Any:
        return self.tf.identity(self.tf.constant(values, dtype=self.tf.float32))

    def values(self, tensor: Any) -> Any:
        return tensor.numpy().tolist()

    def place(self, tensor: Any) -> str:
        place = str(tensor.device).split("device:")[-1].lower()
        return place if place.startswith("gpu") else "cpu"

    def matmul(self, left: Any, right: Any) -> Any:
        return self.tf.matmul(left, right)

    def convolve(self, image: Any, filters: Any) -> Any:
        # Its CPU kernel takes the channels last.
        swap = self.tf.transpose
        result = self.tf.nn.conv2d(
            swap(image, [0, 2, 3, 1]), swap(filters, [2, 3, 1, 0]), 1, "VALID"
        )
        return swap(result, [0, 3, 1, 2])
