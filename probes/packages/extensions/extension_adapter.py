"""PyTorch's extensions, and any other package, for probes/python/worker.py."""

import ctypes
import importlib
import io
import itertools
import os
import struct
import sys
import wave
from typing import Any, Callable, Dict, List, Tuple

# An operator takes the package and a maker of tensors, and gives its result and the right one.
Operator = Callable[[Any, Any], Tuple[Any, Any]]


def suppress_boxes(package: Any, tensor: Any) -> Tuple[Any, Any]:
    boxes = tensor([[0, 0, 10, 10], [1, 1, 10, 10], [20, 20, 30, 30]])
    return package.ops.nms(boxes, tensor([2, 3, 1]), 0.5), [1, 2]


def filter_impulse(package: Any, tensor: Any) -> Tuple[Any, Any]:
    impulse, feedback, forward = tensor([1, 0, 0, 0]), tensor([1, -2]), tensor([1, 0])
    return package.functional.lfilter(impulse, feedback, forward, clamp=False), [1, 2, 4, 8]


def scatter_maxima(package: Any, tensor: Any) -> Tuple[Any, Any]:
    return package.scatter_max(tensor([3, 7, 5, 2]), tensor([0, 0, 1, 1]).long())[0], [7, 5]


def multiply_sparse(package: Any, tensor: Any) -> Tuple[Any, Any]:
    sparse = package.SparseTensor.from_dense(tensor([[0, 2], [3, 0]]))
    return sparse.matmul(tensor([[1, 2], [3, 4]])), [[6, 8], [3, 6]]


def find_neighbours(package: Any, tensor: Any) -> Tuple[Any, Any]:
    points, queries = tensor([[0, 0], [5, 5], [9, 9]]), tensor([[8, 8], [4, 4]])
    return package.knn(points, queries, 1), [[0, 1], [2, 1]]


def evaluate_spline(package: Any, tensor: Any) -> Tuple[Any, Any]:
    # Five knots lie 1/4 apart, and this point is a quarter of the way between two of them.
    basis, _ = package.spline_basis(tensor([[0.3125]]), tensor([5]).long(), tensor([1]).byte(), 1)
    return basis * 16, [12, 4]


def convolve_causally(package: Any, tensor: Any) -> Tuple[Any, Any]:
    signal = list(range(1, 9))
    result = package.causal_conv1d_fn(tensor([[signal] * 8]), tensor([[2, 1]] * 8))
    return result, [[2 * (value - 1) + value for value in signal]] * 8


def scan_selectively(package: Any, tensor: Any) -> Tuple[Any, Any]:
    # With no decay and every gate open, each of the two states is the running sum.
    signal, gates = list(range(1, 9)), tensor([[[1] * 8] * 2])
    result = package.selective_scan_fn(
        tensor([[signal] * 4]), tensor([[[1] * 8] * 4]), tensor([[0, 0]] * 4), gates, gates
    )
    return result, [[2 * total for total in itertools.accumulate(signal)]] * 4


def run_mamba_layer(package: Any, tensor: Any) -> Tuple[Any, Any]:
    """The fused path, which calls into causal_conv1d, against the layer's plain PyTorch."""
    simple: Any = importlib.import_module("mamba_ssm.modules.mamba_simple")
    scan: Any = importlib.import_module("mamba_ssm.ops.selective_scan_interface")
    signal = tensor([[[(row * column) % 5 - 2 for column in range(16)] for row in range(8)]])
    layer = simple.Mamba(d_model=16).to(signal.device)
    fused = layer(signal)
    kernels = simple.selective_scan_fn, simple.causal_conv1d_fn
    simple.selective_scan_fn, simple.causal_conv1d_fn = scan.selective_scan_ref, None
    layer.use_fast_path = False
    try:
        plain = layer(signal)
    finally:
        simple.selective_scan_fn, simple.causal_conv1d_fn = kernels
    # Scaled so that the worker's tolerance is a hundredth of the largest value.
    scale = 25 / plain.abs().max()
    return fused * scale, (plain * scale).tolist()


def scan_and_run_layer(package: Any, tensor: Any) -> Tuple[Any, Any]:
    scanned, sums = scan_selectively(package, tensor)
    fused, plain = run_mamba_layer(package, tensor)
    return sys.modules["torch"].cat([scanned.flatten(), fused.flatten()]), [sums, plain]


def normalise_rows(package: Any, tensor: Any) -> Tuple[Any, Any]:
    rows, result = tensor([[3, -3] * 32] * 2), tensor([[0] * 64] * 2)
    importlib.import_module("vllm._custom_ops").rms_norm(result, rows, tensor([2] * 64), 1e-6)
    return result, [[2, -2] * 32] * 2


def decode_sound(package: Any, tensor: Any) -> Tuple[Any, Any]:
    samples = [index % 9 - 4 for index in range(8000)]
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(struct.pack(f"<{len(samples)}h", *[4096 * one for one in samples]))
    decoder = importlib.import_module("torchcodec.decoders").AudioDecoder(sound.getvalue())
    return decoder.get_all_samples().data * 8, samples


def attend_evenly(attention: Any, tensor: Any) -> Tuple[Any, Any]:
    # A query of zeros weighs all keys alike, and so gets the mean of the values.
    values = tensor([[[[2 * position] * 32] for position in range(8)]]).half()
    return attention(values * 0, values, values), [7] * (8 * 32)


def flash_attention(package: Any, tensor: Any) -> Tuple[Any, Any]:
    return attend_evenly(package.flash_attn_func, tensor)


def efficient_attention(package: Any, tensor: Any) -> Tuple[Any, Any]:
    return attend_evenly(importlib.import_module("xformers.ops").memory_efficient_attention, tensor)


def quantised_attention(package: Any, tensor: Any) -> Tuple[Any, Any]:
    # Whatever the weights, the mean of equal values is that value. It needs heads of 64.
    keys = tensor([[[[(row + column) % 3 - 1 for column in range(64)] for row in range(128)]]])
    values = tensor([[[[1, 2] * 32] * 128]]).half()
    return package.sageattn(keys.half(), keys.half(), values), [[1, 2] * 32] * 128


def quantise_and_restore(package: Any, tensor: Any) -> Tuple[Any, Any]:
    values = [index % 5 - 2 for index in range(4096)]
    packed, state = package.functional.quantize_blockwise(tensor(values))
    return package.functional.dequantize_blockwise(packed, state), values


# By module: the operator's name, the operator, and whether it also has a kernel for the CPU.
OPERATORS: Dict[str, Tuple[str, Operator, bool]] = {
    "torchvision": ("nms", suppress_boxes, True),
    "torchaudio": ("lfilter", filter_impulse, True),
    "torch_scatter": ("scatter_max", scatter_maxima, True),
    "torch_sparse": ("spmm", multiply_sparse, True),
    "torch_cluster": ("knn", find_neighbours, True),
    "torch_spline_conv": ("spline_basis", evaluate_spline, True),
    "causal_conv1d": ("causal_conv1d_fn", convolve_causally, False),
    "mamba_ssm": ("selective_scan_fn and a Mamba layer", scan_and_run_layer, False),
    "flash_attn": ("flash_attn_func", flash_attention, False),
    "xformers": ("memory_efficient_attention", efficient_attention, False),
    "bitsandbytes": ("quantize_blockwise", quantise_and_restore, True),
    "sageattention": ("sageattn", quantised_attention, False),
    "vllm": ("rms_norm", normalise_rows, False),
    "torchcodec": ("AudioDecoder", decode_sound, True),
}
# FFmpeg decodes sound on the CPU, whatever GPU there is.
CPU_ONLY = ("torchcodec",)
# These carry on without their native module, and fail later without saying why.
HIDE_LOAD_ERRORS = ("torchvision", "xformers", "vllm")


class Adapter:
    computes = False

    def __init__(self, package: Any) -> None:
        self.package = package
        self.native_name = ""

    @staticmethod
    def own_steps(module: str) -> List[str]:
        return ["operation"] if module in OPERATORS else []

    def confirm_loaded(self, native_modules: List[str]) -> None:
        if native_modules:
            self.native_name = os.path.basename(native_modules[0]).split(".")[0]
        if self.package.__name__ in HIDE_LOAD_ERRORS:
            for path in native_modules:
                try:
                    ctypes.CDLL(path)
                except OSError as error:
                    if "libcuda.so" not in str(error):  # Without a driver, it does without them.
                        raise

    def version(self) -> str:
        return str(getattr(self.package, "__version__", "not stated"))

    def operation(self, ladder: Any) -> Tuple[str, str]:
        name, operator, has_cpu_kernel = OPERATORS[self.package.__name__]
        if name == "flash_attn_func" and not hasattr(self.package, name):
            return "skipped", f"{name} was not run: it came with version 2"
        if name == "AudioDecoder" and self.version().startswith(("0.0.", "0.1.", "0.2.")):
            return "skipped", f"{name} was not run: it came with version 0.3"
        torch: Any = sys.modules["torch"]
        gpus = [] if self.package.__name__ in CPU_ONLY else ladder.torch_gpus(torch)
        if not gpus and not has_cpu_kernel:
            return "skipped", f"{name} was not run: it needs a GPU"

        def run(gpu: Any) -> str:
            device = "cpu" if gpu is None else f"cuda:{gpu}"
            result, expected = operator(
                self.package, lambda rows: torch.tensor(rows, dtype=torch.float32, device=device)
            )
            return str(ladder.verify(result.tolist(), expected, str(result.device), gpu))

        return "passed", f"{name} {ladder.on_each(gpus, run)}"
