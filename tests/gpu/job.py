"""A job for `gpuvet watch` that needs only the CUDA driver, real or simulated."""

import argparse
import ctypes
import os
import time
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

PTX = Path(__file__).resolve().parents[2] / "kernels/backends/cuda/sgemm.ptx"
TILE, BLOCK_THREADS = 128, 256


class Gpu:
    def __init__(self, side):
        windows = os.name == "nt"
        self.driver = (
            ctypes.CDLL("nvcuda.dll", winmode=0) if windows else ctypes.CDLL("libcuda.so.1")
        )
        device, context, module, self.kernel = c_int(), c_void_p(), c_void_p(), c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), device)
        self.call("cuCtxSetCurrent", context)
        self.call("cuModuleLoadDataEx", byref(module), PTX.read_bytes(), 0, None, None)
        self.call("cuModuleGetFunction", byref(self.kernel), module, b"gpuvet_sgemm_aligned")
        self.side = side
        self.matrices = [c_uint64() for _ in range(3)]
        for matrix in self.matrices:
            self.call("cuMemAlloc_v2", byref(matrix), c_size_t(4 * side * side))

    def call(self, name, *arguments):
        status = getattr(self.driver, name)(*arguments)
        if status != 0:
            raise SystemExit(f"{name} returned {status}")

    def multiply(self):
        values = [*self.matrices, *(c_int(self.side) for _ in range(3))]
        parameters = (c_void_p * 6)(*map(ctypes.addressof, values))
        shape = ((self.side + TILE - 1) // TILE) ** 2, 1, 1, BLOCK_THREADS, 1, 1
        self.call("cuLaunchKernel", self.kernel, *shape, 0, None, parameters, None)
        self.call("cuMemcpyDtoH_v2", byref(c_int()), self.matrices[2], c_size_t(4))


def compute(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["busy", "starved", "waiting", "idle", "unused", "cpu"])
    parser.add_argument("--seconds", type=float, default=2.5)
    parser.add_argument("--side", type=int, default=16, help="a multiple of 4; 4096 on a real GPU")
    options = parser.parse_args()
    gpu = None if options.kind == "cpu" else Gpu(options.side)
    print("ready", flush=True)
    end = time.perf_counter() + options.seconds
    while time.perf_counter() < end:
        start = time.perf_counter()
        if options.kind in ("busy", "starved", "waiting"):
            gpu.multiply()
        # Four parts of something else for each part of GPU time.
        pause = min(4 * (time.perf_counter() - start), 0.2)
        if options.kind in ("starved", "unused", "cpu"):
            compute(pause)
        elif options.kind != "busy":
            time.sleep(max(pause, 0.01))


if __name__ == "__main__":
    main()
