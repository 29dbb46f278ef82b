"""PyTorch, for probes/python/worker.py."""

from typing import Any, List, Optional


class Adapter:
    native_name = "torch_cuda"
    computes = True

    def __init__(self, torch: Any) -> None:
        self.torch = torch

    def version(self) -> str:
        return str(self.torch.__version__)

    def cuda_version(self) -> Optional[str]:
        version = self.torch.version.cuda
        return str(version) if version else None

    def cudnn_version(self) -> Optional[int]:
        version = self.torch.backends.cudnn.version()
        return int(version) if version else None

    def why_no_gpu(self) -> Optional[str]:
        if self.torch.cuda.is_available():
            return None
        try:
            self.torch.cuda.init()  # Unlike is_available, this gives the reason.
        except Exception as error:
            return str(error)
        return "torch.cuda.is_available() is False"

    def device_names(self) -> List[str]:
        cuda = self.torch.cuda
        return [cuda.get_device_name(index) for index in range(cuda.device_count())]

    def tensor(self, values: Any, gpu: Optional[int]) -> Any:
        device = "cpu" if gpu is None else f"cuda:{gpu}"
        return self.torch.tensor(values, dtype=self.torch.float32, device=device)

    def place(self, tensor: Any) -> str:
        return str(tensor.device)

    def matmul(self, left: Any, right: Any) -> Any:
        return self.torch.matmul(left, right)

    def convolve(self, image: Any, filters: Any) -> Any:
        return self.torch.nn.functional.conv2d(image, filters)
