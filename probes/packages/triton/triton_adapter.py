"""Triton, for probes/python/worker.py."""

import importlib
import importlib.util
import inspect
import os
from typing import Any, List, Tuple

# Triton reads a kernel's source from its file.
KERNEL = """
import triton
import triton.language as tl

@triton.jit
def double(source, target):
    offsets = tl.arange(0, 64)
    tl.store(target + offsets, 2 * tl.load(source + offsets))
"""
DEFAULT_CAPABILITY = 80


class Adapter:
    native_name = "libtriton"
    computes = False

    def __init__(self, triton: Any) -> None:
        self.triton = triton
        importlib.import_module("triton._C.libtriton")  # Some releases load it only on first use.

    @staticmethod
    def own_steps(module: str) -> List[str]:
        return ["kernel"]

    def version(self) -> str:
        return str(self.triton.__version__)

    def kernel(self, ladder: Any) -> Tuple[str, str]:
        if not ladder.scratch:
            return "skipped", "no kernel was compiled: there is no temporary folder"
        if not hasattr(self.triton, "jit"):
            return "skipped", "no kernel was compiled: this release has no triton.jit"
        ladder.put_environment_on_path()
        path = os.path.join(ladder.scratch, "gpuvet_kernel.py")
        with open(path, "w") as file:
            file.write(KERNEL)
        spec: Any = importlib.util.spec_from_file_location("gpuvet_kernel", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        if not ladder.capability:
            return self.compile_only(module.double, DEFAULT_CAPABILITY, "there is no GPU")
        try:
            torch: Any = importlib.import_module("torch")
            gpus = ladder.torch_gpus(torch)
        except Exception:  # What is wrong with PyTorch is reported for PyTorch.
            gpus = []
        if not gpus:
            return self.compile_only(
                module.double, ladder.capability, "that needs PyTorch on a GPU"
            )
        # Triton does not support them, and a user of such a card has it only because PyTorch does.
        gpus = [gpu for gpu in gpus if torch.cuda.get_device_capability(gpu)[0] >= 7]
        if not gpus:
            return "skipped", "no kernel was compiled: Triton needs compute capability 7.0"

        def run(gpu: int) -> str:
            source = torch.arange(64, dtype=torch.float32, device=f"cuda:{gpu}")
            target = torch.zeros_like(source)
            with torch.cuda.device(gpu):
                module.double[(1,)](source, target)
            expected = list(range(0, 128, 2))
            return str(ladder.verify(target.tolist(), expected, str(target.device), gpu))

        return "passed", f"compiled a kernel and ran it {ladder.on_each(gpus, run)}"

    def compile_only(self, kernel: Any, capability: int, reason: str) -> Tuple[str, str]:
        try:
            target_class = importlib.import_module("triton.backends.compiler").GPUTarget
            importlib.import_module("triton.backends.nvidia")
        except (ImportError, AttributeError):
            return "skipped", "no kernel was compiled: this release needs a GPU for that"
        source_class = self.triton.compiler.ASTSource
        # Until 3.1 arguments go by position.
        by_name = "constexprs" in inspect.signature(source_class).parameters
        by_name = by_name or hasattr(
            importlib.import_module("triton.backends.compiler"), "AttrsDescriptor"
        )
        names: List[Any] = ["source", "target"] if by_name else [0, 1]
        source = source_class(fn=kernel, signature=dict.fromkeys(names, "*fp32"))
        capability = max(capability, DEFAULT_CAPABILITY)
        compiled = self.triton.compile(source, target=target_class("cuda", capability, 32))
        if (
            not compiled.asm["cubin"].startswith(b"\x7fELF")
            or "st.global" not in compiled.asm["ptx"]
        ):
            raise RuntimeError("the compiled kernel is no cubin that stores a result")
        return "passed", f"compiled a kernel for sm_{capability}; it was not run, as {reason}"
